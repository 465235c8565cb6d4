// Runs real test suites through the agent on a Hopper GPU with PyTorch, JAX and CuPy, and judges each result.
//
//   node test/gpu/suites.js build FOLDER          needs nvcc, GoogleTest and build/catch2, and no GPU
//   node test/gpu/suites.js run FOLDER [CASES]    leaves each case's output and spool in FOLDER/results
//
// CASES is a regular expression. The cases run side by side, but for "cost", which has the machine to itself.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";

const ROOT = resolve(import.meta.dirname, "../..");
const [verb, place = "", wanted = ""] = process.argv.slice(2);
const folder = resolve(place);
const results = join(folder, "results");
const LIMIT_MS = Number(process.env.LIMIT_SECONDS ?? 600) * 1000;

function build() {
  cpSync(join(ROOT, "test/fixtures/gpu-suites"), folder, { recursive: true });
  cpSync(join(ROOT, "test/programs/python/correct/jax-training.py"), join(folder, "jax-training.py"));
  const catch2 = join(ROOT, "build/catch2");
  for (const name of readdirSync(join(catch2, "lib")).filter((it) => /^lib(Catch2\.so\.|stdc\+\+\.so\.6$)/.test(it))) {
    execFileSync("strip", [join(catch2, "lib", name), "-o", join(folder, name)]);
  }
  const libraries = {
    thousand: ["-lgtest_main", "-lgtest"],
    floods: [],
    tagged: [`-I${catch2}/include`, `-L${catch2}/lib`, "-lCatch2"],
  };
  for (const [name, flags] of Object.entries(libraries)) {
    execFileSync("nvcc", ["-arch=sm_90", "-lineinfo", `${name}.cu`, "-o", name, ...flags], { cwd: folder });
  }
}

function start(program, args, env) {
  const options = { cwd: folder, env: { ...process.env, ...env }, maxBuffer: 2 ** 28, killSignal: "SIGINT" };
  const startedAt = performance.now();
  return new Promise((done) => {
    const timeout = Math.max(1, Math.round(LIMIT_MS - startedAt));
    execFile(program, args, { ...options, timeout }, (error, stdout, stderr) =>
      done({ code: error ? error.code : 0, printed: stdout + stderr, ms: performance.now() - startedAt }),
    ).stdin.end();
  });
}

/** `words` are split at spaces. */
async function agent(name, words, env = {}) {
  const spool = join(results, name);
  const args = [join(ROOT, "bin/raceboard.js"), "run", "--project", "suites", "--spool", spool, ...words.split(" ")];
  const { code, printed, ms } = await start(process.execPath, args, env);
  writeFileSync(join(results, `${name}.txt`), `${printed}\nexit ${code} after ${Math.round(ms)} ms\n`);
  const file = readdirSync(spool).find((it) => it.endsWith(".gz"));
  const { runs } = JSON.parse(gunzipSync(readFileSync(join(spool, file))).toString());
  const sites = runs.flatMap((run) => run.sites);
  const all = (part) => [...new Set(sites.flatMap(part))].sort();
  const [tests, kinds] = [all(({ tests = ["no test"] }) => tests), all(({ report }) => report.kind)];
  return { ...runs[0], code, runs, tests, kinds, said: runs[0].reasons.map(({ message }) => message) };
}

/** The expected fields, of all that there are. */
const has = (found, expected) =>
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, found[key]])), expected);

const ROUNDS = 11;
const FAULTY = ["Suite1.T100", "Suite4.T400", "Suite7.T700"];
const PYTEST = "python3 -m pytest -q -p no:cacheprovider";
const ALL_TOOLS = "--tool memcheck,racecheck,initcheck,synccheck";

async function pytest(name, more) {
  const found = await agent(name, `-- ${PYTEST} pytest${more}`);
  has(found, { code: 1, said: [], tests: ["pytest/test_ops.py::test_scale", "pytest/test_ops.py::test_shift"] });
  assert.equal(found.sites.length, 2);
  has(found.suite, { passed: 3, failed: 1, unchecked: 0 });
}

/** The rules stand for what a board knows. */
async function withFaultsKnown(name, env, expected) {
  const rules = ["overrun", "misaligned", "late"].map((kernel) => `  - { function: ${kernel}, reason: Known }\n`);
  writeFileSync(join(results, `${name}.yaml`), `version: 1\nrules:\n${rules.join("")}`);
  has(await agent(name, `--suppression-file results/${name}.yaml -- ./thousand`, { FAULTS: "1", ...env }), expected);
}

async function behindFlood(name, tool, first, kinds) {
  const found = await agent(name, `--tool ${tool} --print-limit 100 -- ./floods ${first}`);
  has(found, { code: 1, kinds });
  assert.equal(found.sites.filter(({ report }) => report.raw.includes("at behind(")).length, 1);
}

/** Two ranks with an agent each. Those have the marks from their start, so only a true report comes. */
async function inRanks(name, command, expected, sites) {
  const ranks = ["0", "1"].map((PMI_RANK) =>
    agent(`${name}-${PMI_RANK}`, `--tool initcheck -- ${command}`, { PMI_RANK, PMI_SIZE: "2", PMI_KVSNAME: name }),
  );
  for (const [index, found] of (await Promise.all(ranks)).entries()) {
    has(found, { ...expected, rank: { index, count: 2 } });
    assert.equal(found.sites.length, sites);
    assert.match(found.notes.join(), /marked as written/);
  }
}

const CASES = {
  pytest: (name) => pytest(name, ""),
  xdist: (name) => pytest(name, " -n 2"),
  async thousand(name) {
    const found = await agent(name, "--test-timeout 8s -- ./thousand", { FAULTS: "1", ENDINGS: "1" });
    const said = ["1 test timed out: Suite8.T850.", "1 test crashed: Suite2.T250 (SIGSEGV)."];
    has(found, { code: 1, tests: FAULTY, said });
    assert.equal(found.sites.length, 3);
    has(found.suite, { passed: 997, failed: 3, unchecked: 0 });
  },
  known: (name) => withFaultsKnown(name, {}, { code: 0, tests: FAULTY }),
  fourth: (name) => withFaultsKnown(name, { FOURTH: "1" }, { code: 1, tests: [...FAULTY, "Suite9.T900"] }),
  failing: (name) => withFaultsKnown(name, { FAILING: "1" }, { code: 3, said: ["1 test failed: Suite9.T950."] }),
  "flood-overrun": (name) => behindFlood(name, "memcheck", "overrun", ["out-of-bounds"]),
  "flood-call": (name) => behindFlood(name, "memcheck", "call", ["api-error", "out-of-bounds"]),
  "flood-unwritten": (name) => behindFlood(name, "initcheck", "unwritten", ["uninitialized-read"]),
  "tensor-map": (name) => behindFlood(name, "initcheck", "tensor", ["tensor-copy-alarm", "uninitialized-read"]),
  async product(name) {
    has(await agent(name, "--tool initcheck -- python3 products.py"), { code: 0, kinds: ["tensor-copy-alarm"] });
  },
  async "products-and-bug"(name) {
    const found = await agent(name, "--tool initcheck -- python3 products.py bug");
    has(found, { code: 1, said: [], kinds: ["tensor-copy-alarm", "uninitialized-read"] });
    for (const { report } of found.sites)
      assert.equal(/neg_kernel/.test(report.raw), report.kind === "uninitialized-read");
  },
  "ranks-tensor-map": (name) => inRanks(name, "./floods tensor", { code: 1, kinds: ["uninitialized-read"] }, 1),
  "ranks-product": (name) => inRanks(name, "python3 products.py", { code: 0, said: [] }, 0),
  async jax(name) {
    has(await agent(name, "-- python3 pools.py jax"), { code: 1, kinds: ["out-of-bounds"] });
  },
  async "jax-correct"(name) {
    has(await agent(name, "-- python3 jax-training.py", { XLA_FLAGS: "--xla_gpu_autotune_level=0" }), {
      code: 0,
      said: [],
    });
  },
  async unpooled(name) {
    has(await agent(name, "-- python3 pools.py unpooled"), { code: 1, kinds: ["out-of-bounds"] });
  },
  async cupy(name) {
    assert.match((await agent(name, "-- python3 pools.py cupy")).notes.join(), /CuPy's pool hides/);
  },
  async cusan(name) {
    const found = await agent(name, `--tool cusan -- ${PYTEST} test_streams.py`);
    has(found, { code: 1, said: [], tests: ["test_streams.py::test_side_stream[False]"] });
  },
  async tagged(name) {
    writeFileSync(join(folder, "tagged.txt"), "./tagged\n");
    const LD_LIBRARY_PATH = [folder, process.env.LD_LIBRARY_PATH].filter(Boolean).join(":");
    const flags = "--leak-check full --track-stream-ordered-races all --nvtx true";
    const args = "--test-arg ~[skip-cs-%tool%] --test-arg=--allow-running-no-tests";
    const { runs, tests } = await agent(name, `${ALL_TOOLS} ${flags} ${args} --targets tagged.txt`, {
      LD_LIBRARY_PATH,
    });
    assert.deepEqual(tests, ["overruns"]);
    assert.deepEqual(
      runs.map(({ suite, reasons }) => [suite.passed, reasons.length]),
      [3, 2, 1, 2].map((passed) => [passed, 0]),
    );
  },
  async cost(name) {
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) {
      const named = await agent(`${name}-${round}`, "-- ./thousand", { FAULTS: "1" });
      const unnamed = await agent(`${name}-${round}-unnamed`, "-- ./thousand", { FAULTS: "1", UNNAMED: "1" });
      const [tool, ...args] = named.reproduce;
      const bare = await start(tool, ["--log-file", "results/log", "--xml", "--save", "results/xml", ...args], {
        FAULTS: "1",
      });
      assert.deepEqual([named.tests, unnamed.suite], [FAULTY, undefined]);
      rounds.push([named.durationMs, unnamed.durationMs, Math.round(bare.ms)]);
    }
    const [named, unnamed, bare] = [0, 1, 2].map(
      (i) => rounds.map((round) => round[i]).sort((a, b) => a - b)[ROUNDS >> 1],
    );
    writeFileSync(join(results, `${name}.json`), JSON.stringify(rounds));
    console.log(`${name}: ${named} ms with the tests named, ${unnamed} ms without, ${bare} ms under the tool alone`);
    assert.ok(named - unnamed <= bare / 10, "naming adds over a tenth");
  },
};

async function judge(name) {
  const failure = await CASES[name](name).catch((error) => error);
  if (failure) process.exitCode = 1;
  console.log(`${name} (at ${Math.round(performance.now() / 1000)} s): ${failure?.message.slice(0, 700) ?? "holds"}`);
}

if (verb === "build") build();
else if (verb === "run") {
  rmSync(results, { recursive: true, force: true });
  mkdirSync(results);
  const names = Object.keys(CASES).filter((name) => new RegExp(wanted).test(name));
  await Promise.all(names.filter((name) => name !== "cost").map(judge));
  if (names.includes("cost")) await judge("cost");
} else throw new Error("Usage: suites.js build FOLDER | run FOLDER [CASES]");
