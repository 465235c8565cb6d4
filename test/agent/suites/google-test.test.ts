import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { judgeJob } from "@/core/evidence/result";
import { withOneTest } from "@/core/suites/one-test";
import { rulesOut } from "@/test/core/evidence/runs";
import { describeWith } from "@/test/support/needs";
import { fleetNode } from "../support/fleet";
import { gpuNode } from "../support/node";
import { built, runSuite } from "./support";

describeWith(["GoogleTest"], "GoogleTest", () => {
  const program = built("google", "-lgtest", "-pthread");
  const run = (acts, options: string[] = [], args: string[] = []) => runSuite([program.path, ...args], acts, options);

  test("takes a report's test from its stack, however late it is printed, and runs nothing twice", async () => {
    const found = await run({ A: "fault:fill fail", B: "slow", D: "fault:scan", F: "fault:fill", GTEST_BRIEF: "1" });
    expect(found.tests).toEqual({ fill: ["Fft.A", "Fft.F"], scan: ["Fft.D"] });
    expect(found.ran).toBe("A B C D E F P0 P1 P2");
    expect(found.all).toContain("in Fft.A, Fft.F");
    expect(found.all).toContain("tests: 8 passed, 1 failed, 0 unchecked");
    expect(found.run.suite?.uncleared?.toSorted()).toEqual(["Fft.A", "Fft.D", "Fft.F"]);
    expect(judgeJob([found.run], [{ gates: false }])).toBe("passed");
  });

  test("runs tests alone where the stack does not tell, and leaves the first launch's results", async () => {
    const acts = { BEFORE: "fault:setUp", A: "fault:fill", B: "slow", NO_STACKS: "1" };
    const found = await run(acts, [], ["--gtest_output=xml:out.xml", "--gtest_filter=*.A:*.B:*.C"]);
    expect(found.tests).toEqual({ setUp: [], fill: ["Fft.A"] });
    expect(found.run.sites.map(({ count }) => count)).toEqual([1, 1]);
    expect(readFileSync(join(found.node.cwd, "out.xml"), "utf8")).toContain('<testsuites tests="3"');
    const alone = withOneTest(found.run.reproduce!, found.run.suite, "Fft.A");
    expect(alone?.slice(-3)).toEqual([program.path, "--gtest_output=xml:out.xml", "--gtest_filter=Fft.A"]);
  });

  test("tells the instances of a parameterized test apart", async () => {
    expect((await run({ P1: "fault:fill", P2: "slow" })).tests).toEqual({ fill: ["Small/Sizes.Fit/1"] });
  });

  test("goes on after a lost context, a crash, an exit and a hang, and a known fault excuses none of the others", async () => {
    const acts = { A: "fault:fatal", B: "segv", C: "exit", D: "hang", E: "fail", F: "fault:scan fail" };
    const found = await run(acts, ["--test-timeout", "1s"]);
    expect(found.tests).toEqual({ fatal: ["Fft.A"], scan: ["Fft.F"] });
    expect(found.reasons).toEqual([
      "1 test timed out: Fft.D.",
      "2 tests crashed: Fft.B (SIGSEGV), Fft.C.",
      "1 test failed: Fft.E.",
    ]);
    expect(found.run.suite).toMatchObject({ framework: "googletest", passed: 3, failed: 6, unchecked: 0 });
    expect(judgeJob([found.run], [{ gates: false }])).toBe("incomplete");
  });

  const [PAIR, STARRED] = ["Odd/std::pair<int, float>.Fits", "Odd e4m3-fn*.has größe"];
  const odd = (acts, options: string[] = []) => run({ ODD: "1", ...acts }, options, ["--gtest_filter=*.A:Odd*"]);

  test("names, restarts and reproduces tests whose names hold spaces and a filter's signs", async () => {
    const found = await odd({ A: "segv", X: "fault:fill", Y: "fault:scan" });
    expect(found.tests).toEqual({ fill: [PAIR], scan: [STARRED] });
    expect(found.reasons).toEqual(["1 test crashed: Fft.A (SIGSEGV)."]);
    const alone = withOneTest(found.run.command!, found.run.suite, PAIR)!;
    expect((await runSuite(alone, { ODD: "1" })).ran).toBe("WORLD UP X DOWN");
  });

  test.each([
    [{ UP: "segv" }, ["1 test crashed: (a set-up or tear-down) (SIGSEGV).", `1 test went unchecked: ${PAIR}.`]],
    [{ DOWN: "hang" }, ["1 test timed out: (a set-up or tear-down)."]],
  ])("goes on after a fixture's %o", async (acts, reasons) => {
    const found = await odd({ ...acts, Y: "fault:scan" }, ["--test-timeout", "1s"]);
    expect([found.tests, found.reasons]).toEqual([{ scan: [STARRED] }, reasons]);
  });

  test.each([
    ["a plain run", {}, [], ["Fft.A", "Fft.B", "Fft.Gone"]],
    ["a filter that the prefix escapes", {}, ["--gtest_filter=Fft.*:Blas.*"], ["Fft.A", "Fft.B", "Fft.Gone"]],
    ["a filter that main sets", { OWN_FILTER: "-*.B" }, [], ["Fft.A"]],
    ["a filter that leaves no test", { OWN_FILTER: "None" }, [], []],
  ])("closes no disabled test's finding, nor one whose test may still exist, in %s", async (_, acts, args, closed) => {
    const found = await run(acts, [], args);
    const tests = ["Fft.A", "Fft.B", "Fft.Gone", "Fft.Off", "Fft.DISABLED_Off", "Blas.Z"];
    expect([found.exitCode, found.closes(...tests)]).toEqual([0, closed]);
  });

  test("closes only what it saw run behind a script, and nothing that ctest skips", async () => {
    const sharded = await runSuite(["sh", "-c", `GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=0 ${program.path}`], {});
    expect(sharded.closes("Fft.A", "Fft.B")).toEqual(["Fft.A"]);
    const node = fleetNode(["NVIDIA H100"]);
    const tests = ["Fft.A", "Fft.B", "Fft.C"];
    node.cmake(`${tests.map((name) => `add_test(NAME ${name} COMMAND ${program.path} --gtest_filter=${name})`).join("\n")}
set_tests_properties(Fft.B PROPERTIES DISABLED ON)
set_tests_properties(Fft.C PROPERTIES SKIP_RETURN_CODE 1)`);
    const driven = await runSuite(["ctest", "--test-dir", "build"], { C: "fail" }, [], node);
    expect([driven.exitCode, driven.closes(...tests)]).toEqual([0, ["Fft.A"]]);
    const verbose = await runSuite(["ctest", "-V", "--test-dir", "build"], {}, [], node);
    expect(verbose.closes(...tests, "Fft.Gone")).toEqual(["Fft.A", "Fft.C", "Fft.Gone"]);
  });

  test.each([
    ["by itself", (path: string) => [path]],
    ["behind a script with a filter", (path: string) => ["sh", "-c", `${path} --gtest_filter=-*.B`]],
    ["in a program that ctest runs", () => ["ctest", "--test-dir", "build"]],
  ])("tells a deleted test from one that is skipped, under any name, %s", async (_, commandOf) => {
    const node = fleetNode(["NVIDIA H100"]);
    node.cmake(`add_test(NAME fft COMMAND ${program.path})`);
    const at = async (acts) => (await runSuite(commandOf(program.path), acts, [], node)).run;
    const seen = await at({ MORE: "Old" });
    const later = [await at({}), await at({ MORE: "Old", SKIP: "1" }), await at({ MORE: "New", SKIP: "1" })];
    expect(later.map((run) => rulesOut(seen, run, "More.Old").join())).toEqual([
      "true,true",
      "false,false",
      "false,false",
    ]);
    expect(rulesOut(later[0], later[2], "Fft.A")).toEqual([true, true]);
  });

  test("takes no test for deleted whose program a script has ceased to start, and one that a filter still names", async () => {
    const script = async (text: string) => (await runSuite(["sh", "-c", text], {})).run;
    const [both, one] = [await script(`${program.path}; MORE=Old ${program.path}`), await script(program.path)];
    expect(rulesOut(both, one, "More.Old")).toEqual([false, false]);
    const named = await run({}, [], ["--gtest_filter=Fft.A:Fft.Gone:Fft.Off"]);
    expect(named.closes("Fft.A", "Fft.Gone", "Fft.Off")).toEqual(["Fft.A", "Fft.Gone"]);
  });

  test("reads the reports that ctest keeps to itself, and once those that it shows", async () => {
    const node = fleetNode(["NVIDIA H100"]);
    node.program("fft", "echo 'ops.c:7:12: runtime error: division by zero'");
    node.cmake("add_test(NAME fft COMMAND fft)");
    for (const flags of [[], ["-V"]]) {
      const { run: found } = await runSuite(["ctest", "--test-dir", "build", ...flags], {}, [], node);
      expect(found.sites).toMatchObject([{ report: { tool: "ubsan" }, count: 1 }]);
    }
  });

  test("clears no test when the whole program's set-up skips or exits", async () => {
    const skipped = await odd({ NO_GPU: "1" });
    expect([skipped.exitCode, skipped.run.suite]).toMatchObject([0, { passed: 0, skipped: 3, uncleared: ["*"] }]);
    const exited = await odd({ WORLD: "exit" });
    expect([exited.exitCode, exited.ran, exited.run.suite]).toMatchObject([3, "WORLD", { unchecked: 3 }]);
  });

  test("counts a failure whose status a script lost, unless the script retried the test and it passed", async () => {
    const piped = await runSuite(["sh", "-c", `${program.path} | cat`], { E: "fail" });
    expect([piped.exitCode, piped.reasons]).toEqual([3, ["1 test failed: Fft.E."]]);
    const retried = await runSuite(["sh", "-c", `E=fail ${program.path} || ${program.path}`], {});
    expect([retried.exitCode, retried.reasons]).toEqual([0, []]);
  });

  test("lets a test fail behind a script that ctest expects to fail", async () => {
    const node = fleetNode(["NVIDIA H100"]);
    node.cmake(`add_test(NAME fft COMMAND sh -c ${program.path})\nset_tests_properties(fft PROPERTIES WILL_FAIL ON)`);
    const found = await runSuite([], { E: "fail" }, ["--ctest", "build"], node);
    expect([found.exitCode, found.reasons, found.run.suite?.failed]).toEqual([0, [], 1]);
  });

  test("takes a test that uses up --timeout for hung, and keeps to its shard", async () => {
    const found = await run({ B: "hang", GTEST_TOTAL_SHARDS: "2", GTEST_SHARD_INDEX: "1" }, ["--timeout", "4s"]);
    expect(found.ran).toBe("B D F P1");
    expect(found.reasons).toEqual(["1 test timed out: Fft.B."]);
  });

  test("goes on without a test that floods the print limit", async () => {
    const found = await run({ B: "flood:fill", E: "fault:scan" }, ["--print-limit", "20"]);
    expect(found.tests).toEqual({ fill: ["Fft.B"], scan: ["Fft.E"] });
    expect(found.reasons).toEqual([]);
    expect(found.run.suite).toMatchObject({ passed: 9, unchecked: 0 });
  });

  test("stops at an ordinary failure if the suite is told to, but not at a fault", async () => {
    const found = await run({ A: "fault:fill fail", C: "fail" }, [], ["--gtest_fail_fast"]);
    expect(found.ran).toBe("A B C");
    expect(found.run.suite).toMatchObject({ passed: 1, failed: 2, skipped: 0, unchecked: 6 });
  });

  test("lets a fault excuse neither a fixture's failure nor a script's", async () => {
    const inFixture = await run({ A: "fault:fill fail", BAD_TEAR_DOWN: "1" });
    expect(inFixture.reasons).toEqual(["1 test failed: (a set-up or tear-down)."]);
    const inScript = await runSuite(["sh", "-c", `${program.path}; exit 1`], { A: "fault:fill fail" });
    expect(inScript.tests).toEqual({ fill: ["Fft.A"] });
    expect(judgeJob([inScript.run], [{ gates: false }])).toBe("incomplete");
  });

  test("keeps every launch in the user's --log-file, and no trial", async () => {
    const acts = { A: "fault:fill", B: "slow segv", E: "fault:scan", F: "slow", NO_STACKS: "1" };
    const found = await run(acts, ["--log-file", "own.log"], ["--gtest_filter=*.A:*.B:*.E:*.F"]);
    expect(found.tests).toEqual({ fill: ["Fft.A"], scan: ["Fft.E"] });
    expect(readFileSync(join(found.node.cwd, "own.log"), "utf8").match(/(?<=at )\w+/g)).toEqual(["fill", "scan"]);
  });

  test("names tests under ctest, whether the agent takes its tests or runs ctest itself", async () => {
    const node = fleetNode(["NVIDIA H100"]);
    node.cmake(`add_test(NAME fft COMMAND ${program.path})`);
    const listed = await runSuite([], { B: "segv", C: "fault:fill fail" }, ["--ctest", "build"], node);
    expect(listed.tests).toEqual({ fill: ["Fft.C"] });
    expect(listed.reasons).toEqual(["1 test crashed: Fft.B (SIGSEGV)."]);
    const driven = await runSuite(["ctest", "--test-dir", "build"], { C: "fault:fill" }, [], node);
    expect(driven.tests).toEqual({ fill: ["Fft.C"] });
  });

  test("follows a target of a list", async () => {
    const node = gpuNode();
    node.write("targets.txt", `${program.path}\n`);
    const found = await runSuite([], { B: "segv", C: "fault:fill" }, ["--targets", "targets.txt"], node);
    expect(found.tests).toEqual({ fill: ["Fft.C"] });
    expect(found.run.suite).toMatchObject({ passed: 8, failed: 1, unchecked: 0 });
  });

  test("names the test of CuSan's race, and none for one that is written at exit", async () => {
    const race = (name: string) => {
      const frames = [{ function: name, file: `${name}.cu`, line: 3 }];
      const accesses = [{ direction: "write" }, { direction: "read" }];
      const stacks = [0, 1].map((access) => ({ role: "host", access, label: "", frames }));
      const report = {
        tool: "cusan",
        kind: "host-race",
        severity: "error",
        message: name,
        raw: name,
        accesses,
        stacks,
      };
      return JSON.stringify({ type: "report", report });
    };
    const acts = {
      ...{
        BEFORE: "race:START",
        C: "race:EARLY",
        AFTER: "race:HELD race:END",
        EARLY: race("early"),
        HELD: race("held"),
      },
      START: JSON.stringify({ type: "start", version: 1, origin: "pid 1", program: "google" }),
      END: JSON.stringify({ type: "end", crashed: false, counters: {} }),
    };
    const found = await run(acts, ["--tool", "cusan"]);
    expect(found.tests).toEqual({ early: ["Fft.C"], held: [] });
    expect(found.reasons).toEqual([]);
  });
});
