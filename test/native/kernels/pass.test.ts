import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { describeWith } from "../../support/needs";
import { PREFIX, toolchain } from "../harness/build";

const SOURCE = join(import.meta.dirname, "probed.cu");
const STRENGTHS = ["", "volatile ", "", "block atomic ", "cluster atomic ", "atomic "];
const KINDS = STRENGTHS.flatMap((how) => [`${how}read`, `${how}write`]);
const QUEUES = ["", "copies", "bulk reads", "bulk writes", "matrix", "signalled"];
const STEPS = ["init", "arrive", "arrive relaxed", "copies arrive", "passed", "passed relaxed"];
const BITS = { acquires: 64, releases: 128, "in shared memory": 512, "opens a tile": 1024 };
const halves = (how: number) =>
  Object.entries(BITS)
    .map(([words, bit]) => (how & bit ? ` ${words}` : ""))
    .join("");
const shown = (number: number) => (Number.isNaN(number) ? "n" : number);
const SYNCS: ((first: number, second: number) => string)[] = [
  ...["unprobed", "exchange", "warp", "barrier", "exit", "find tiles"].map((name) => () => name),
  (scope, how) => `${["block", "cluster", "device"][scope]} fence${halves(how)}`,
  (number) => `arrive at ${shown(number)}`,
  (number) => `sync at ${shown(number)}`,
  (how) => `cluster arrive${halves(how)}`,
  () => "cluster wait",
  (queue) => `commit ${QUEUES[queue]}`,
  (queue, left) => `wait for ${QUEUES[queue]} but ${left}`,
  () => "wait for primary",
  () => "trigger",
  () => "unknown",
];

/** By probe, from its arguments after the thread's state. */
const WORDS: Record<string, (...numbers: number[]) => string> = {
  sync: (sync, first, second) => SYNCS[sync](first, second),
  barrier: (step, _, parity) => STEPS[step] + (parity === 2 ? "" : ` parity ${shown(parity)}`),
  copy: (_, size, _site, kind, queue) => `${KINDS[kind]} ${shown(size)} in ${QUEUES[queue]}`,
  multicast: (_, size, _site, _kind, _queue, _barrier, blocks) => `multicast ${shown(size)} to ${blocks}`,
  tensor_copy: (_, _site, kind, queue, _barrier, x, y) => `${KINDS[kind]} tensor at ${x},${y} in ${QUEUES[queue]}`,
  matrix_operand: (_, rows, _site, transposed) => `operand of ${rows}${transposed ? " transposed" : ""}`,
};

async function compile(...flags: string[]) {
  await toolchain();
  const device = [
    "--cuda-gpu-arch=sm_90",
    "--cuda-feature=+ptx83",
    "--cuda-device-only",
    "-nocudainc",
    "-nocudalib",
    "-S",
    "-emit-llvm",
  ];
  return (await execa(join(PREFIX, "bin", "cusan-clang++"), [...device, ...flags, SOURCE, "-o", "-"])).stdout;
}

const bodyOf = (module: string, name: string) => new RegExp(`^define .*@${name}\\([^]*?^}`, "m").exec(module)![0];

/** A kernel's calls to probes, in words, with the number of each one's site. */
function probesOf(module: string, kernel: string) {
  const calls = bodyOf(module, kernel).matchAll(/call \w+ @__cusan_(\w+?)(?:_simple)?\((.*)\)/g);
  return [...calls]
    .filter(([, name]) => !name.includes("bound"))
    .map(([, name, list]) => {
      // A constant address has commas of its own.
      const flat = list.replace(/\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)/g, "");
      const [, ...numbers] = flat.split(", ").map((argument) => Number(argument.split(" ").at(-1) || NaN));
      if (!/^(access|read_|write_)/.test(name)) {
        return { words: name in WORDS ? WORDS[name](...numbers) : name.replace("_", " "), site: 0, source: 0 };
      }
      const [, size, site, how] = numbers;
      return {
        words: `${KINDS[how & 15]} ${shown(size)} ${name.split("_")[1] ?? "any"}${halves(how)}`,
        site,
        source: how >> 12,
      };
    });
}

const wordsOf = (module: string, kernel: string) => probesOf(module, kernel).map(({ words }) => words);

/** What the module's note says of a site. */
function siteOf(module: string, site: number) {
  const lines = /CUSAN\.NOTE sites\.4(.*)\\00"/.exec(module)![1].split("\\0A");
  const rows = (letters: string) =>
    lines.filter((it) => new RegExp(`^[${letters}]\\\\09`).test(it)).map((it) => it.split("\\09").slice(1));
  const text = (number: string) => rows("T")[Number(number) - 1]?.[0];
  const stackOf = (frame: string): string[] => {
    const row = rows("F")[Number(frame) - 1];
    return row ? [`${text(row[0])}:${row[2]}`, ...stackOf(row[4])] : [];
  };
  const [frame, , variable, marks] = rows("SK")[site - 1];
  return { stack: stackOf(frame), variable: text(variable), intended: marks === "1" };
}

const lineOf = (text: string) => readFileSync(SOURCE, "utf8").split(text)[0].split("\n").length;

/** The kernels that have their probes listed in a comment above them. */
function expectations() {
  const text = readFileSync(SOURCE, "utf8");
  return [...text.matchAll(/((?:^\/\/\/ .*\n)+)KERNEL (\w+)/gm)].map(([, list, kernel]) => {
    return [kernel, list.replaceAll("///", "").trim().split(/;\s+/)] as const;
  });
}

describeWith(["clang", "CUDA"], "the kernel pass", () => {
  test("adds no probe without --cusan-kernels", async () => {
    expect(await compile("-O2")).not.toMatch(/__cusan_(enter|access|context)/);
  });

  test("in relocatable code, offers the copies that a call cannot name, and looks for them", async () => {
    const module = await compile("-O2", "--cusan-kernels", "-fgpu-rdc");
    const offers = /^@__cusan_offers_.*/m.exec(module)![0];
    expect(offers).toContain("ptr @_Z4hereIiEvPT_, ptr @__cusan_probed__Z4hereIiEvPT_");
    expect(offers).not.toContain("elsewhere");
    expect(bodyOf(module, "__cusan_probed__Z9elsewhereIiEvPT_")).toContain("@__cusan_find_copy");
    expect(bodyOf(module, "unknownTarget")).toContain("@__cusan_find_copy");
    // Probes would cost it blocks that it waits for.
    expect(probesOf(module, "waitsInBounds")).toEqual([]);
    expect(module).toContain("\\094\\09waitsInBounds");
  });

  test("inlines the probes of a short kernel that only has barriers, and of no other", async () => {
    const module = await compile("-O2", "--cusan-kernels", "-DTAKES_NO_ADDRESS");
    expect(wordsOf(module, "tiled")).toEqual([]);
    expect(bodyOf(module, "tiled")).toContain("@__cusan_context_");
    expect(wordsOf(module, "scopes")).toContain("atomic write 4 any");
  });

  test("with -g0 still tells a program's sequentially consistent atomic from CUDA's relaxed ones", async () => {
    const module = await compile("-O1", "--cusan-kernels", "-g0");
    expect(wordsOf(module, "consistent")).toEqual(["atomic write 4 any acquires releases", "settle", "exit"]);
  });

  for (const level of ["-O0", "-O3"]) {
    let module: string;
    beforeAll(async () => void (module = await compile(level, "--cusan-kernels")));

    test.each([
      ["leaves private memory alone", "privateOnly", []],
      ["lets the write of an update stand for its read", "update", ["write 4 global"]],
      ["drops shared reads that no write is beside", "tiled", ["write 4 shared", "barrier", "write 4 global"]],
      ["keeps them without the barrier", "untiled", ["write 4 shared", "read 4 shared", "write 4 global"]],
      ["probes both sides of a copy", "copy", ["read n any", "write n any"]],
      ["tells atomics by their scope", "scopes", ["block atomic write 4 any", "atomic write 4 any"]],
      ["takes cache hints as volatile", "hints", ["volatile read 4 any", "volatile write 4 any"]],
      ["tells of a call that it cannot follow", "unknownTarget", ["unprobed call", "unknown", "settle"]],
    ])(`at ${level} %s`, (_, kernel, expected) => {
      expect(wordsOf(module, kernel)).toEqual([...expected, "exit"]);
    });

    test.each(expectations())(`at ${level} follows %s`, (kernel, expected) => {
      expect(wordsOf(module, kernel)).toEqual([...expected, "exit"]);
    });

    test(`at ${level} runs a predicated statement's probe under its predicate`, () => {
      expect(bodyOf(module, "predicatedCopy")).toMatch(/icmp ne i32 .*, 0[^]*br i1 [^]*@__cusan_copy/);
      expect(bodyOf(module, "waitOnce")).toMatch(/(%\w+) = icmp eq i32 %\w+, 1\b[^]*br i1 \1,[^]*@__cusan_barrier/);
    });

    test(`at ${level} gives a read its source only if all that can write beside it is bounded`, () => {
      const sourcesOf = (kernel: string) => probesOf(module, kernel).flatMap(({ source }) => source || []);
      expect(sourcesOf("sum")).toEqual([1, 2, 1]);
      expect(["scatter", "triggers", "shift"].flatMap(sourcesOf)).toEqual([]);
    });

    test(`at ${level} keeps the log out of a kernel that only has barriers`, () => {
      expect(bodyOf(module, "tiled")).toContain("@__cusan_sync_simple(");
      expect(bodyOf(module, "barriers")).not.toContain("_simple(");
    });

    test(`at ${level} keeps a read that follows another warp's barrier`, () => {
      expect(wordsOf(module, "twoRoles")).toContain("read 4 shared");
    });

    test(`at ${level} gives the probes another block's address`, () => {
      expect(bodyOf(module, "remoteArrive")).toMatch(/"mapa\S* \$0[^]*"cvta.shared::cluster[^]*@__cusan_barrier/);
    });

    test(`at ${level} names what it cannot follow`, () => {
      const named = [...module.matchAll(/\\0AU\\09\d+\\09\d+\\09(\d+)\\09(\d)/g)];
      const texts = [...module.matchAll(/\\0AT\\09([^\\]*)/g)].map(([, text]) => text);
      expect(named.map(([, text, onlyReads]) => [texts[Number(text) - 1], onlyReads])).toEqual([
        ["st.global.u32", "0"],
        ["multimem.st.relaxed.gpu.u32", "0"],
        ["tex", "1"],
      ]);
    });

    test(`at ${level} takes the first read of a swap's loop as atomic`, () => {
      expect(probesOf(module, "retry")[0].words).toBe("atomic read 4 any");
    });

    test(`at ${level} lets every block of a kernel that spins run at once`, () => {
      const attributesOf = (kernel: string) => {
        const group = / #(\d+)/.exec(bodyOf(module, kernel))![1];
        return new RegExp(`^attributes #${group} .*`, "m").exec(module)![0];
      };
      expect(attributesOf("waits")).toContain('"nvvm.maxnreg"="32"');
      expect(attributesOf("retry")).not.toContain('"nvvm.maxnreg"="32"');
    });

    test(`at ${level} leaves a __grid_constant__ parameter where it is`, () => {
      const kernel = bodyOf(module, "gridConstant");
      expect(kernel).toContain("@__cusan_sync");
      expect(kernel).not.toMatch(/alloca %struct.Map/);
    });

    test(`at ${level} notes each site's stack, variable and mark`, () => {
      const first = (kernel: string) => siteOf(module, probesOf(module, kernel)[0].site);
      const stack = [`put:${lineOf("*cell = 1")}`, `inlined:${lineOf("put(out)")}`];
      expect(first("inlined")).toEqual({ stack, variable: undefined, intended: false });
      expect(first("tiled").variable).toBe("tile");
      expect(first("marked").intended).toBe(true);
    });
  }
});
