import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { clears, type Run, takes } from "@/core/evidence/run";
import { readLog } from "@/core/readers/read-log";
import { bodyOfTest } from "@/core/suites/on-stack";
import { withOneTest } from "@/core/suites/one-test";
import { rulesOut } from "./evidence/runs";

const fault = (kernel: string, caller = "launch") =>
  ["Invalid __global__ write of size 4 bytes", `    at ${kernel}(int *)+0x80 in a.cu:13`]
    .concat("    Saved host backtrace up to driver entry point", `        Host Frame: ${caller} [0x92] in tests`, "")
    .map((line) => `========= ${line}\n`)
    .join("");

async function testsIn(...parts: string[]) {
  const log = ["========= COMPUTE-SANITIZER\n", ...parts].join("");
  return (await readLog(Readable.from([Buffer.from(log)]))).sites.map(({ tests }) => tests);
}

test("a late report goes to the test on its stack", async () => {
  const steps = "[ RUN      ] Fft.A\n[       OK ] Fft.A (0 ms)\n[ RUN      ] Fft.B\n";
  expect(await testsIn(steps, fault("fill", "Fft_A_Test::TestBody()"), fault("scan"))).toEqual([["Fft.A"], ["Fft.B"]]);
});

test("pytest -v names the test whose line a report breaks", async () => {
  const parts = [
    "t/test_a.py::test_add PASSED [ 50%]\nt/test_a.py::test_scale[a b] ",
    fault("fill"),
    "FAILED [100%]\n",
  ];
  expect(await testsIn(...parts, fault("scan"))).toEqual([["t/test_a.py::test_scale[a b]"], undefined]);
  expect(await testsIn("2 workers [2 items]\n", ...parts)).toEqual([undefined]);
});

test("a name is whole, with its spaces and in any script", async () => {
  const steps = "[ RUN      ] Fix/std::pair<int, float>.Runs\n";
  expect(await testsIn(steps, fault("fill"))).toEqual([["Fix/std::pair<int, float>.Runs"]]);
  expect(await testsIn("t/test_ä.py::test_größe ", fault("fill"))).toEqual([["t/test_ä.py::test_größe"]]);
});

test("the command for one test keeps an option's value that is also a chooser", () => {
  const suite = { framework: "pytest" as const, choosers: ["src"] };
  expect(withOneTest(["pytest", "src", "--cov", "src"], suite, "t")).toEqual(["pytest", "--cov", "src", "t"]);
  expect(withOneTest(["pytest", "--cov", "src", "src"], suite, "t")).toEqual(["pytest", "--cov", "src", "t"]);
});

test("a folder, a file or a whole suite that did not run clears none of its tests", () => {
  const cleared = (uncleared: string, name: string) => clears({ suite: { uncleared: [uncleared] } } as Run, [name]);
  expect(cleared("t/gpu", "t/gpu/test_a.py::test_add")).toBe(false);
  expect(cleared("t/gpu", "t/gpus/test_a.py::test_add")).toBe(true);
  expect(cleared("t/test_a.py", "test_a.py::test_add")).toBe(false);
  expect(cleared("*", "Fft.A")).toBe(false);
});

const RAN = "[==========] Running 2 tests from 1 test suite.\n[ RUN      ] Fft.A\n[       OK ] Fft.A (0 ms)\n";
const SKIPPED =
  "[ RUN      ] Fft.B\n[  SKIPPED ] Fft.B (0 ms)\n[  PASSED  ] 1 test.\n[  SKIPPED ] 1 test, listed below:\n";

test.each([
  [`${RAN}[ DISABLED ] Fft.DISABLED_C\n${SKIPPED}  YOU HAVE 1 DISABLED TEST\n`, "Fft.A Fft.Gone"],
  [`${RAN}${SKIPPED}  YOU HAVE 1 DISABLED TEST\n`, "Fft.A"],
  [`Note: Google Test filter = -*.C\n${RAN}${SKIPPED}`, "Fft.A"],
  [`${RAN}[  PASSED  ] 2 tests.\n`, "Fft.A"],
  ["t/test_a.py::test_a PASSED [ 50%]\nt/test_a.py::test_b SKIPPED (no GPU) [100%]\n", "t/test_a.py::test_a"],
  ["[gw0] [ 50%] PASSED t/test_a.py::test_a \n[gw1] [100%] SKIPPED t/test_a.py::test_b \n", "t/test_a.py::test_a"],
])("a log answers for the tests that it shows to have run, or to be gone: %#", async (printed, answered) => {
  const { suite } = await readLog([Buffer.from(printed)]);
  const tests = ["Fft.A", "Fft.B", "Fft.C", "Fft.Gone", ...[..."abc"].map((name) => `t/test_a.py::test_${name}`)];
  const own = tests.filter((name) => name.includes("::") === (suite?.framework === "pytest"));
  expect(own.filter((name) => takes({ suite } as Run, name)).join(" ")).toBe(answered);
  expect(suite?.passed).toBe(1);
});

const google = (tests: string, more = "") =>
  `${more}[==========] Running ${tests.length} tests from 1 test suite.\n` +
  [...tests].map((name) => `[ RUN      ] Fft.${name}\n[       OK ] Fft.${name} (0 ms)\n`).join("") +
  `[  PASSED  ] ${tests.length} tests.\n`;
const filter = (pattern: string) => `Note: Google Test filter = ${pattern}\n`;
const verbose = (tests: string, more = "") =>
  [...tests].map((name) => `a.py::test_${name} PASSED [ 50%]\n`).join("") +
  `=== ${tests.length} passed${more} in 0.1s ===\n`;
const ofCtest = (tests: string, disabled = "") =>
  "Test project /build\n" +
  [...tests].map((name) => google(name === disabled ? "" : name, filter(`Fft.${name}`))).join("");

test.each([
  ["deleted under one filter", true, google("AB", filter("-*.C")), google("A", filter("-*.C"))],
  ["left out by another filter", false, google("AB", filter("-*.C")), google("A", filter("-*.C:*.B"))],
  [
    "lost by a filter that a disabled suite escapes",
    false,
    google("AB", filter("Fft.*")),
    google("A", filter("Fft.*")),
  ],
  [
    "disabled with no name",
    false,
    `${google("AB")}  YOU HAVE 1 DISABLED TEST`,
    `${google("A")}  YOU HAVE 2 DISABLED TESTS`,
  ],
  [
    "deleted beside such a one",
    true,
    `${google("AB")}  YOU HAVE 1 DISABLED TEST`,
    `${google("A")}  YOU HAVE 1 DISABLED TEST`,
  ],
  ["deleted from ctest's", true, ofCtest("AB"), ofCtest("A")],
  ["disabled while ctest still names it", false, ofCtest("AB"), ofCtest("AB", "B")],
  ["skipped under --gtest_brief", false, "[  PASSED  ] 2 tests.", "[  PASSED  ] 1 test.\n[  SKIPPED ] 1 test."],
  ["deleted under pytest -v", true, verbose("ABC", ", 4 deselected"), verbose("AC", ", 4 deselected")],
  ["deselected under pytest -v", false, verbose("ABC", ", 4 deselected"), verbose("AC", ", 5 deselected")],
  ["beside the one that pytest's command names", false, verbose("ABC"), verbose("A")],
  ["skipped under pytest -q", false, "3 passed, 1 skipped in 0.1s", "2 passed, 2 skipped in 0.1s"],
  ["deleted under pytest -q", true, "3 passed, 1 skipped in 0.1s", "2 passed, 1 skipped in 0.1s"],
  ["run beside a new one that is skipped", true, "3 passed in 0.1s", "3 passed, 1 skipped, 2 warnings in 0.1s"],
  [
    "skipped by Catch2",
    false,
    "All tests passed (9 assertions in 3 test cases)",
    "test cases: 3 | 2 passed | 1 skipped",
  ],
])("a log in which a finding's test is %s closes it: %s", async (_, closes, earlier, later) => {
  const [then, now] = await Promise.all([earlier, later].map((log) => readLog([Buffer.from(log)])));
  const name = then.suite?.framework === "pytest" ? "a.py::test_B" : "Fft.B";
  expect(rulesOut(then, now, name)).toEqual([closes, closes]);
});

test("the instances of a test share its function", () => {
  const names = ["Fix.Runs", "Small/Fix.Runs/3", "Fix/0.Runs", "Ints/Fix/1.Runs", "Fix/unsigned int.Runs"];
  expect(names.map(bodyOfTest)).toEqual(names.map(() => "Fix_Runs"));
  expect(bodyOfTest("t/test_a.py::TestOps::test_add[1.5]")).toBe("test_a.py::test_add");
});

test("a log of the tool's lines alone names the test on the stack, unless two tests could have that function", async () => {
  const callers = ["Fft_A_Test::TestBody()", "Sm90_Gemm_Wide_Test::TestBody()", "main"];
  const found = await testsIn(...callers.map((caller, i) => fault(`kernel${i}`, caller)));
  expect(found).toEqual([["Fft.A"], undefined, undefined]);
  const python = fault("fill").replace(/Host Frame: .*/, "Host Frame: test_scale in /src/test_ops.py:6");
  expect(await testsIn(python)).toEqual([["test_ops.py::test_scale"]]);
});

test("a test that only a stack has named is not cleared while one of its instances is not", () => {
  const run = { suite: { uncleared: ["Small/Sizes.Fit/1", "t/test_a.py::TestOps::test_add[1]"] } } as Run;
  const tests = ["Sizes.Fit", "test_a.py::test_add", "Small/Sizes.Fit/2", "Fft.A"];
  expect(tests.map((name) => clears(run, [name]))).toEqual([false, false, true, true]);
});

test.each([
  ["[  FAILED  ] 997 tests, listed below:", true],
  ["[  PASSED  ] 3 tests.", false],
  ["======= 997 failed, 3 passed, 2 warnings in 61.20s (0:01:01) =======", true],
  ["3 passed, 1 error in 0.12s", true],
  ["======= 3 passed, 2 xfailed, 1 warning in 0.12s =======", false],
  ["test cases: 12 | 11 passed | 1 failed", true],
  ["test cases: 12 | 10 passed | 1 failed | 1 failed as expected", true],
  ["test cases: 12 | 11 passed | 1 failed as expected", false],
  ["[doctest] test cases:  12 |  11 passed | 1 failed | 0 skipped", true],
  ["[doctest] test cases:  12 |  12 passed | 0 failed | 0 skipped", false],
  ["67% tests passed, 1 tests failed out of 3", true],
  ["100% tests passed, 0 tests failed out of 3", false],
])("a log whose tool is silent on the exit status, and that says %j, has failed: %s", async (line, hasFailed) => {
  const log = Buffer.from(`========= COMPUTE-SANITIZER\n${line}\n========= ERROR SUMMARY: 0 errors\n`);
  const { reasons } = await readLog([log]);
  expect(reasons).toEqual(hasFailed ? [{ code: "program-failed", message: expect.stringContaining(line) }] : []);
  expect((await readLog([log], { guests: "none" })).reasons).toEqual([]);
});
