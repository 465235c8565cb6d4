import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { clears, type Run } from "@/core/evidence/run";
import { withOneTest } from "@/core/suites/one-test";
import { describeWith, NEEDS } from "@/test/support/needs";
import { gpuNode } from "../support/node";
import { runSuite } from "./support";

const SUITE = `
import ctypes, os, signal, time, pytest

@pytest.mark.parametrize("name", "ABCDE")
def test_op(name):
    with open(os.environ["RAN"], "a") as ran:
        ran.write(name + "\\n")
    for word in os.environ.get(name, "").split():
        if word.startswith("fault:"):
            with open(os.environ["STAND_IN_QUEUE"], "a") as queue:
                queue.write(word[6:] + " launch 1\\n")
        if word == "segv": os.kill(os.getpid(), signal.SIGSEGV)
        if word == "slow": time.sleep(0.2)
        if word == "hang": time.sleep(600)
        if word == "print": os.write(2, os.environb[b"PRINTED"])
        if word == "overrun": ctypes.memset(ctypes.create_string_buffer(1000), 0, 1001)
        if word == "skip": pytest.skip()
        assert word != "fail"
`;
const op = (name: string) => `tests/test_ops.py::test_op[${name}]`;

describeWith(["pytest", "g++"], "pytest", () => {
  function run(acts, args: string[] = [], options: string[] = [], files = {}) {
    const node = gpuNode();
    for (const [path, text] of Object.entries({ "tests/test_ops.py": SUITE, ...files })) node.write(path, text);
    return runSuite([NEEDS.pytest.path!, "-q", "tests", ...args], acts, options, node);
  }

  test("names the test that launched a kernel, and not the one that ran as it was reported", async () => {
    const found = await run({ B: "fault:fill fail", C: "slow", E: "skip" });
    expect(found.tests).toEqual({ fill: [op("B")] });
    expect(found.reasons).toEqual([]);
    expect(found.run.suite).toMatchObject({ framework: "pytest", passed: 3, failed: 1, skipped: 1, unchecked: 0 });
    expect(withOneTest(found.run.command!, found.run.suite, op("B"))?.slice(1)).toEqual(["-q", op("B")]);
    expect(found.run.reproduce).toContain("PYTORCH_CUDA_ALLOC_CONF=backend:cudaMallocAsync");
  });

  test("reads UBSan's report in what pytest captures of a test that passes", async () => {
    const PRINTED = "ops.c:7:12: runtime error: division by zero\n";
    const { run: found } = await run({ B: "print", PRINTED });
    expect(found.sites).toMatchObject([{ report: { tool: "ubsan" }, count: 1, tests: [op("B")] }]);
  });

  test("reads a failed test's assert that pytest is told not to show", async () => {
    const PRINTED = "k.cu:7: void k(): block: [0,0,0], thread: [1,0,0] Assertion `i < n` failed.\n";
    const { run: found } = await run({ B: "print fail", PRINTED }, ["--tb=no", "-k", "B"]);
    expect(found.sites).toMatchObject([{ report: { tool: "assert" }, count: 1, tests: [op("B")] }]);
  });

  test("reads AddressSanitizer's report, though it ends pytest in the middle of a capture", async () => {
    const node = gpuNode();
    node.write("tests/test_ops.py", SUITE);
    const library = execFileSync("g++", ["-print-file-name=libasan.so"], { encoding: "utf8" }).trim();
    const command = ["env", `LD_PRELOAD=${library}`, "ASAN_OPTIONS=detect_leaks=0", NEEDS.pytest.path!, op("B")];
    const { run: found } = await runSuite(command, { B: "overrun" }, [], node);
    expect(found.sites).toMatchObject([{ report: { tool: "asan" }, count: 1, tests: [op("B")] }]);
  });

  test("clears no test of a file that is skipped or cannot be imported", async () => {
    const files = {
      "tests/test_broken.py": "import nothing_of_the_kind",
      "tests/test_skipped.py": "import pytest\npytest.importorskip('nothing_of_the_kind')",
    };
    const { run: found } = await run({}, ["--continue-on-collection-errors"], [], files);
    const tests = ["tests/test_broken.py::test_a", "tests/test_skipped.py::Ops::test_a[1]", op("A")];
    expect(tests.map((name) => clears({ suite: found.suite } as Run, [name]))).toEqual([false, false, true]);
  });

  const ONE = "def test_a(): pass\n";
  const HIDING = {
    "tests/conftest.py": `collect_ignore = ["test_listed.py"]
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if "[E]" not in item.name]`,
    "tests/test_kinds.py": `import pytest
def test_plain(): pass
@pytest.mark.slow
def test_marked(): pass
class Base:
    def test_a(self): pass
class TestOff(Base):
    __test__ = False
if False:
    @pytest.mark.parametrize("n", [1])
    def test_guarded(n): pass`,
    "tests/test_listed.py": ONE,
    "tests/gpu/deep/test_ignored.py": ONE,
    "elsewhere/test_beside.py": ONE,
    "pytest.ini": `[pytest]
testpaths = tests
markers = slow
addopts = -m "not slow" -k "not [C]" --deselect ${op("D")} --ignore tests/gpu`,
  };

  test.each([[[]], [["-n", "2"]]])(
    "closes only what ran clean or is gone, whatever hides the rest: %j",
    async (args) => {
      const node = gpuNode();
      for (const [path, text] of Object.entries({ "tests/test_ops.py": SUITE, ...HIDING })) node.write(path, text);
      const found = await runSuite([NEEDS.pytest.path!, "-q", ...args], { B: "skip" }, [], node);
      const inKinds = (name: string) => `tests/test_kinds.py::${name}`;
      const gone = [op("Z"), inKinds("test_gone"), "tests/test_gone.py::test_a", "tests/gpu/test_gone.py::test_a"];
      const hidden = [
        ...[..."BCDE"].map(op),
        ...["test_marked", "TestOff::test_a", "test_guarded[1]"].map(inKinds),
        ...[
          "tests/test_listed.py",
          "tests/gpu/deep/test_ignored.py",
          "elsewhere/test_beside.py",
          "test_ignored.py",
        ].map((file) => `${file}::test_a`),
      ];
      const clean = [op("A"), inKinds("test_plain")];
      expect([found.exitCode, found.closes(...clean, ...hidden, ...gone)]).toEqual([0, [...clean, ...gone]]);
    },
  );

  test("names nothing outside the paths of the command, and closes nothing if a script lets it take no test", async () => {
    const files = { "elsewhere/test_beside.py": ONE };
    expect((await run({}, [], [], files)).run.suite?.leftOut).toEqual([]);
    const node = gpuNode();
    node.write("tests/test_ops.py", SUITE);
    const none = await runSuite(["sh", "-c", `${NEEDS.pytest.path} -k nothing || true`], {}, [], node);
    expect([none.exitCode, none.closes(op("A"))]).toEqual([0, []]);
  });

  test("names the test of a GoogleTest program that a script starts too, and closes none that it skips", async () => {
    const node = gpuNode();
    node.write("tests/test_ops.py", SUITE);
    const google = `echo 'fill Fft_A_Test::TestBody() 1' >>$STAND_IN_QUEUE; echo '[  SKIPPED ] Fft.B (0 ms)'`;
    const found = await runSuite(["sh", "-c", `${NEEDS.pytest.path} -q; ${google}`], {}, [], node);
    expect([found.tests, found.closes(op("A"), "Fft.A", "Fft.B")]).toEqual([{ fill: ["Fft.A"] }, [op("A")]]);
  });

  test("goes on after a crash and a hang", async () => {
    const found = await run({ B: "segv", D: "hang" }, [], ["--test-timeout", "2s"]);
    expect(found.ran).toBe("A B C D E");
    expect(found.reasons).toEqual([`1 test timed out: ${op("D")}.`, `1 test crashed: ${op("B")} (SIGSEGV).`]);
  });

  test("follows xdist's workers", async () => {
    const found = await run({ A: "slow", B: "fault:fill", C: "slow", E: "segv" }, ["-n", "2"]);
    expect(found.tests).toEqual({ fill: [op("B")] });
    expect(found.reasons).toEqual([`1 test crashed: ${op("E")}.`]);
    expect(found.run.suite).toMatchObject({ passed: 4, failed: 1, unchecked: 0 });
  });

  test("lets no fault excuse a file that cannot be collected", async () => {
    const files = { "tests/test_broken.py": "import nothing_of_the_kind" };
    const found = await run({ A: "slow fault:fill slow fail" }, ["--continue-on-collection-errors"], [], files);
    expect(found.reasons).toEqual(["1 test failed: tests/test_broken.py."]);
  });
});
