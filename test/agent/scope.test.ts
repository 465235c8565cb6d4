import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { poolSettings } from "@/agent/run/runners/memory-pools";
import { scopeOf } from "@/agent/run/scope/scope";
import { nameTarget } from "@/agent/run/scope/target-name";
import { filtersInCommand, filtersInEnvironment } from "@/agent/run/scope/test-filters";
import { fleetNode } from "./support/fleet";
import { gpuNode } from "./support/node";

describe("a default name", () => {
  test.each([
    [".", "./tests --small", "tests --small", undefined],
    [".", "fft/tests", "fft/tests", "tests"],
    ["fft", "./tests", "fft/tests", "tests"],
    [".", "/checkout/fft/../blas/tests", "blas/tests", "tests"],
    ["cases/1", "../../solver input", "solver input (in cases/1)", "solver input"],
    ["fft", "/opt/venv-81/bin/python -m pytest", "python -m pytest (in fft)", "python -m pytest"],
    [".", "../build/tests", "../build/tests", "tests"],
    [".", "/opt/fft/tests", "/opt/fft/tests", "tests"],
    [".", "fft/tests --token a1b2c3d4", "fft/tests --token '***'", "tests --token '***'"],
  ])("in %s, of %s, is %s", (folder, line, name, formerTarget) => {
    const program = { command: line.split(" "), cwd: join("/checkout", folder) };
    expect(nameTarget(undefined, program, "/checkout")).toEqual({ name, named: false, formerTarget });
  });

  test("in a list has the variables that choose the tests, and no other", async () => {
    const node = fleetNode();
    await node.list(["GTEST_FILTER='A.*' SIZE=3 true", "GTEST_FILTER='B.*' true", "mine: true"]);
    expect(node.lastUpload().runs.map(({ target, named }) => [target, named])).toEqual([
      ["'GTEST_FILTER=A.*' true", false],
      ["'GTEST_FILTER=B.*' true", false],
      ["mine", true],
    ]);
  });
});

describe("what narrows a run", () => {
  test.each([
    ["./tests --gtest_filter=A.* --gtest_repeat=2", { "--gtest_filter": "A.*" }],
    ["./tests --gtest_filter=* -k 3 -m 4", {}],
    ["python -m pytest -x -k fft a.py::test_b --junitxml=r.xml", { "-k": "fft", tests: "a.py::test_b" }],
    ["ctest -j 2 -R fft -LE slow", { "-R": "fft", "-LE": "slow" }],
    ["./catch ~[slow]", { tests: "~[slow]" }],
  ])("in %s", (line, expected) => {
    expect(filtersInCommand(line.split(" "))).toEqual(expected);
  });

  test("is a folder that pytest is given, but for the one it runs in and those of its options", () => {
    const node = gpuNode();
    for (const folder of ["fft", "slow", "out"]) node.write(`tests/${folder}/conftest.py`, "");
    const filtersOf = (line: string) =>
      nameTarget("unit", { command: line.split(" "), cwd: node.cwd }, node.cwd).filters;
    expect(filtersOf("pytest -q ./tests/fft/ --ignore tests/slow")).toEqual({
      tests: "tests/fft",
      "--ignore": "tests/slow",
    });
    expect(filtersOf("pytest . --basetemp tests/out -n auto")).toEqual({});
  });

  test("of pytest's options is only its filters, and of a framework's shards only those with no label", () => {
    const env = {
      PYTEST_ADDOPTS: "-q -k 'not slow' --junitxml=1.xml",
      GTEST_SHARD_INDEX: "1",
      GTEST_TOTAL_SHARDS: "4",
    };
    expect(filtersInEnvironment(env)).toEqual({ PYTEST_ADDOPTS: "-k not slow", GTEST_SHARD_INDEX: "1 of 4" });
    expect(filtersInEnvironment(env, { index: 2, count: 4 })).toEqual({ PYTEST_ADDOPTS: "-k not slow" });
  });

  test("is recorded by name, with nothing else of the environment", async () => {
    const node = gpuNode();
    const env = {
      ...{ GTEST_FILTER: "Fft.*", GTEST_SHARD_INDEX: "0", GTEST_TOTAL_SHARDS: "2", EDITOR: "unrecorded" },
      ...{ NV_COMPUTE_SANITIZER_BINARY_PATCHING: "0", NV_COMPUTE_SANITIZER_LOCAL_CONNECTION_OVERRIDE: "uds" },
      PYTORCH_CUDA_ALLOC_CONF: "backend:native,max_split_size_mb:64",
    };
    const flags = ["--binary-patching", "no", "--kernel-name", "kns=fill", "--target", "suite"];
    const { stderr } = await node.raceboard(["run", ...flags, "--", "true", "--gtest_filter=Fft.Small"], { env });
    expect(node.lastRun().narrowing).toEqual({
      ...{ "--binary-patching": "no", "--kernel-name": "kns=fill", "--gtest_filter": "Fft.Small" },
      ...{ GTEST_FILTER: "Fft.*", NV_COMPUTE_SANITIZER_BINARY_PATCHING: "0" },
      PYTORCH_CUDA_ALLOC_CONF: "backend:native",
    });
    expect(node.lastUpload()).toMatchObject({ shard: { index: 1, count: 2 }, runs: [{ filtered: true, named: true }] });
    expect(JSON.stringify(node.lastUpload())).not.toContain("unrecorded");
    expect(stderr).toMatch(/filtered by .*GTEST_FILTER/);
  });

  test("knows a suppression file by its content", async () => {
    const node = gpuNode();
    for (const [name, text] of Object.entries({ a: "one", b: "one", c: "two" })) {
      await node.raceboard(["run", "--suppressions", node.write(name, text), "--", "true"]);
    }
    const [a, b, c] = node.uploads().map(({ runs }) => runs[0].narrowing!["--suppressions"]);
    expect([a === b, a === c]).toEqual([true, false]);
  });

  test("under CuSan is its choice of kernels and ThreadSanitizer's options, or else is left unsaid", () => {
    const target = { name: "t", command: ["t"], env: { GTEST_FILTER: "A.*" } };
    const told = { filtered: true, settings: { kernelsExclude: "vendor*" } };
    expect(scopeOf(target, { tool: "cusan", toolArgs: ["report_bugs=0", "verbosity=1"] }, told).narrowing).toEqual({
      ...{ CUSAN_KERNELS_EXCLUDE: "vendor*", "TSAN_OPTIONS report_bugs": "0", GTEST_FILTER: "A.*" },
    });
    const unexplained = scopeOf(target, { tool: "cusan", toolArgs: [] }, { filtered: true });
    expect(unexplained).toMatchObject({ filtered: true, narrowing: undefined });
  });

  test.each([
    ["2025.3.1.0", [], "no", "explicit"],
    ["2025.4.0.0", [], "all", "explicit"],
    ["2026.1.0.0", [], "all", "extended"],
    ["2026.1.0.0", ["--report-api-errors", "explicit"], "all", "explicit"],
  ])("includes the defaults of release %s, given %j", async (version, flags, races, errors) => {
    const node = gpuNode();
    node.sanitizer({ version });
    await node.raceboard(["run", ...flags, "--", "true"]);
    expect(node.lastRun().settings).toMatchObject({ "track-stream-ordered-races": races, "report-api-errors": errors });
  });
});

describe("memory pools", () => {
  test.each([
    [{}, "backend:cudaMallocAsync", {}],
    [{ PYTORCH_ALLOC_CONF: "max_split_size_mb:64" }, "max_split_size_mb:64,backend:cudaMallocAsync", {}],
    [{ PYTORCH_NO_CUDA_MEMORY_CACHING: "1" }, undefined, {}],
    [{ PYTORCH_NO_CUDA_MEMORY_CACHING: "0" }, undefined, { PYTORCH_NO_CUDA_MEMORY_CACHING: "0" }],
    [{ XLA_PYTHON_CLIENT_ALLOCATOR: "bfc" }, "backend:cudaMallocAsync", { XLA_PYTHON_CLIENT_ALLOCATOR: "bfc" }],
  ])("give way unless the user chose: %j", (given, pyTorch, kept) => {
    const { env, narrowing } = poolSettings("memcheck", given);
    expect([env.PYTORCH_CUDA_ALLOC_CONF, narrowing]).toEqual([pyTorch, kept]);
    expect(Object.keys(env).filter((name) => name in given)).toEqual([]);
  });

  test.each([
    ["Unrecognized CachingAllocator option: backend", "/1", false],
    ["cudaMallocAsync does not yet support checkPoolLiveAllocations", "backend:native/", true],
  ])("fail no program that PyTorch tells %s", async (complaint, second, filtered) => {
    const node = fleetNode();
    const seen = "$PYTORCH_CUDA_ALLOC_CONF/$PYTORCH_NO_CUDA_MEMORY_CACHING";
    node.program("train", `note "${seen}"; case ${seen} in *Async*) echo '${complaint}' >&2; exit 1;; esac`);
    expect((await node.raceboard(["run", "--", "train"])).exitCode).toBe(0);
    expect(node.journal()).toEqual(["backend:cudaMallocAsync/", second]);
    expect(node.lastUpload().runs).toMatchObject([{ filtered, notes: [expect.stringContaining("PYTORCH")] }]);
  });

  test("that only the program can turn off are named in its run", async () => {
    const node = gpuNode();
    const [cupy, rmm] = ["cupy/cuda/memory.cpython-312.so", "librmm/lib64/librmm.so"].map((path) =>
      node.write(path, readFileSync(join(node.bin, "sleep")), 0o755),
    );
    await node.raceboard(["run", "--", "sh", "-c", `${cupy} 2 & ${rmm} 2; wait`]);
    expect(node.lastRun().notes.toSorted()).toEqual([
      expect.stringContaining("cupy.cuda.set_allocator(None)"),
      expect.stringContaining("gives RMM a pool"),
    ]);
  });

  test("are off in the program under memcheck, and left alone under racecheck", async () => {
    const script = 'echo "$PYTORCH_CUDA_ALLOC_CONF/$PYTORCH_NO_CUDA_MEMORY_CACHING/$XLA_PYTHON_CLIENT_ALLOCATOR"';
    const { stdout } = await gpuNode().raceboard(["run", "--tool", "memcheck,racecheck", "--", "sh", "-c", script]);
    expect(stdout).toBe("backend:cudaMallocAsync//cuda_async\n//");
  });
});
