import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withOneTest } from "@/core/suites/one-test";
import { describeWith, NEEDS } from "@/test/support/needs";
import { built, runSuite } from "./support";

const SCANS = 'scans [a, b] "twice"';

function inEveryRelease(program: { path: string }) {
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
      "2s",
    ]);
    expect(found.ran).toBe("A B C D E");
    expect(found.reasons).toEqual([
      "1 test timed out: sorts.",
      `1 test crashed: ${SCANS} (SIGSEGV).`,
      "1 test failed: adds.",
    ]);
  });

  test("is not misled by a star in a name, a section with a test's name, or a test that may fail", async () => {
    const found = await runSuite([program.path, "[odd]"], { Y: "fault:fill fail", Z: "fail" });
    expect([found.tests, found.reasons]).toEqual([{ fill: ["fills int64_t"] }, []]);
    expect(found.run.suite).toMatchObject({ passed: 1, failed: 2, unchecked: 0 });
  });

  test("closes no finding of a test that a tag hides or leaves out", async () => {
    const found = await runSuite([program.path, "~[slow]"], {});
    expect(found.closes("adds", "takes long", "fills int64_t", "is gone")).toEqual(["adds", "is gone"]);
    const { suite } = (await runSuite([program.path, "adds"], {})).run;
    expect([suite?.only, suite?.leftOut]).toEqual([["adds"], undefined]);
  });

  test("counts the tests behind --abort as unchecked", async () => {
    const found = await runSuite([program.path, "--abort"], { D: "fail" });
    expect(found.run.suite).toMatchObject({ passed: 2, failed: 1, unchecked: 2 });
  });
}

describeWith(["Catch2"], "Catch2 2", () => inEveryRelease(built("catch", "-lCatch2WithMain")));

describeWith(["g++", "Catch2 3"], "Catch2 3", () => {
  const [include, lib] = ["include", "lib"].map((folder) => join(NEEDS["Catch2 3"].path ?? "", folder));
  const program = built("catch", "-DTHIRD_RELEASE", `-I${include}`, `-L${lib}`, `-Wl,-rpath,${lib}`, "-lCatch2");
  inEveryRelease(program);

  test("is followed beside the user's reporter, whose file no trial overwrites", async () => {
    const found = await runSuite([program.path, "-r", "junit", "--out=out.xml"], { D: "fault:fill" });
    expect(found.tests).toEqual({ fill: ["sorts"] });
    expect(found.run.suite).toMatchObject({ passed: 5, unchecked: 0 });
    expect(readFileSync(join(found.node.cwd, "out.xml"), "utf8")).toMatch(/name="adds"[^]*name="merges"/);
  });

  test("keeps to its shard after a crash", async () => {
    const found = await runSuite([program.path, "--shard-count", "2", "--shard-index=0"], { A: "segv" });
    expect(found.ran).toBe("A B C D");
    expect(found.run.suite).toMatchObject({ passed: 2, failed: 1, unchecked: 0 });
  });
});
