import { expect, test } from "vitest";
import { withOneTest } from "@/core/suites/one-test";
import { describeWith } from "@/test/support/needs";
import { built, runSuite } from "./support";

const SCANS = 'scans [a, b] "twice"';

describeWith(["Catch2"], "Catch2", () => {
  const program = built("catch", "-lCatch2WithMain");

  test("names a fault's test, and gives a command for that one", async () => {
    const found = await runSuite([program.path, "~[slow]"], { C: "fault:fill fail", D: "slow" });
    expect(found.tests).toEqual({ fill: [SCANS] });
    expect(found.reasons).toEqual([]);
    expect(found.run.suite).toMatchObject({ framework: "catch2", passed: 3, failed: 1, unchecked: 0 });
    expect(found.run.reproduce?.slice(-2)).toEqual([program.path, "~[slow]"]);
    expect((await runSuite(withOneTest(found.run.command!, found.run.suite, SCANS)!, {})).ran).toBe("B C");
  });

  test("goes on after a crash in a later section and after a hang", async () => {
    const found = await runSuite([program.path, "[fast]"], { A: "fail", C: "segv", D: "hang" }, [
      "--test-timeout",
      "1s",
    ]);
    expect(found.ran).toBe("A B C D E");
    expect(found.reasons).toEqual([
      "1 test timed out: sorts.",
      `1 test crashed: ${SCANS} (SIGSEGV).`,
      "1 test failed: adds.",
    ]);
  });

  test("counts the tests behind --abort as unchecked", async () => {
    const found = await runSuite([program.path, "--abort"], { D: "fail" });
    expect(found.run.suite).toMatchObject({ passed: 2, failed: 1, unchecked: 2 });
  });
});
