import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MAX_OUTPUT } from "@/core/schema/upload";
import { junitCases, sarifFaults } from "../support/exports";
import { describeWith } from "../support/needs";
import { STORE_LINE, withDebugger } from "./support/debugger";
import { gpuNode, recording } from "./support/node";

const FILE = ".raceboard-suppressions.yaml";
const rules = (body: string) => `version: 1\nrules:\n${body}`;
const SUM = "  - kind: uninitialized-read\n    function: sum\n    reason: Padding\n";
const [UNINITIALIZED, LEAK] = ["initcheck-read.log", "memcheck-leak.log"].map(recording);

describe("with no board", () => {
  test("the checkout's rules stop a finding from gating, but not from being told, until they expire", async () => {
    const node = gpuNode();
    node.write(FILE, rules(SUM));
    node.write("sub/keep", "");
    node.commit();
    const quiet = await node.raceboard(["import", UNINITIALIZED], { cwd: join(node.cwd, "sub") });
    expect(quiet.all).toContain("[suppressed: Padding]");
    expect(quiet.exitCode).toBe(0);
    expect(node.lastUpload().suppressions).toHaveLength(1);
    expect((await node.raceboard(["import", UNINITIALIZED, LEAK])).exitCode).toBe(1);

    node.write(FILE, rules(`${SUM}    expires: 2020-01-01\n`));
    const expired = await node.raceboard(["import", UNINITIALIZED]);
    expect(expired.all).toContain("expired on 2020-01-01");
    expect(expired.exitCode).toBe(1);
  });

  test("a bad file is named with its line before the program runs", async () => {
    const node = gpuNode();
    node.write(FILE, rules("  - function: sum\n"));
    const { exitCode, all } = await node.raceboard(["run", "--", "sh", "-c", "echo ran"]);
    expect([exitCode, all]).toEqual([2, `raceboard: ${FILE}:3: reason: say why this is suppressed`]);
  });

  test("rules are imported, previewed and exported", async () => {
    const node = gpuNode();
    await node.raceboard(["suppressions", "import", recording("initcheck-read.xml"), "-o", FILE]);
    node.write(FILE, `${readFileSync(join(node.cwd, FILE), "utf8")}  - kind: misaligned\n    reason: Old\n`);
    const checked = await node.raceboard(["suppressions", "check", UNINITIALIZED, LEAK]);
    expect(checked.stdout).toMatch(
      /record Initcheck sum.*: 1 finding\n.* at faults.cu:50\nrecord .*: unused\nkind misaligned: unused\n2 findings, 1 suppressed/,
    );
    const exported = await node.raceboard(["suppressions", "export", "--format", "compute-sanitizer", UNINITIALIZED]);
    expect(exported.stdout).toContain("<where><func>sum</func><path>/builds/job-1/faults.cu</path></where>");
    expect(exported.stderr).toContain("Left out (kind misaligned)");
  });

  test("-o loses nothing that a person wrote", async () => {
    const node = gpuNode();
    const textOf = (name: string) => readFileSync(join(node.cwd, name), "utf8");
    const own = "# Ours\nversion: 1\nrules:\n  - kind: leak # for now\n    reason: Old\n";
    node.write(FILE, own);
    node.write("tsan.supp", "race:tick\n");
    for (const added of ["1 rule", "0 rules"]) {
      expect((await node.raceboard(["suppressions", "import", "tsan.supp", "-o", FILE])).stderr).toContain(added);
      expect(textOf(FILE)).toBe(`${own}  - tsan: race:tick\n    reason: Imported from a TSan suppression file\n`);
    }
    const exportTo = async (format: string, file: string) =>
      (await node.raceboard(["suppressions", "export", "--format", format, "-o", file])).exitCode;
    expect([await exportTo("tsan", "tsan.supp"), await exportTo("raceboard", "tsan.supp")]).toEqual([2, 2]);
    expect(textOf("tsan.supp")).toBe("race:tick\n");
    expect([await exportTo("tsan", "new.supp"), await exportTo("tsan", "new.supp")]).toEqual([0, 0]);
  });

  test("a file under the name that a browser saves it by is read too", async () => {
    const node = gpuNode();
    node.write(FILE, "version: 1\nrules:\n  - { kind: leak, reason: Old }\n");
    node.write("raceboard-suppressions.yaml", "version: 1\nrules:\n  - { function: sum, reason: New }\n");
    const { stdout } = await node.raceboard(["suppressions", "check", UNINITIALIZED, LEAK]);
    expect(stdout).toContain("2 findings, 2 suppressed");
  });

  test("a run and a log are exported, and an export that cannot be written is no success", async () => {
    const node = gpuNode();
    node.sanitizer({ replay: "racecheck-analysis" });
    const flags = ["--export", "sarif=out/a.sarif", "--export", "junit=out/a.xml"];
    expect((await node.raceboard(["run", "--tool", "racecheck", ...flags, "--", "true"])).exitCode).toBe(1);
    const written = (name: string) => readFileSync(join(node.cwd, "out", name), "utf8");
    expect(sarifFaults(JSON.parse(written("a.sarif")))).toEqual([]);
    expect(junitCases(written("a.xml")).map(({ result }) => result)).toEqual(["passed", "failure"]);

    const crashed = await node.raceboard(["export", "--format", "junit", recording("memcheck-segv.log")]);
    expect(junitCases(crashed.stdout).map(({ result }) => result)).toEqual(["error"]);
    const unwritten = await node.raceboard(["import", recording("memcheck-clean.log"), "--export", "csv=out"]);
    expect([unwritten.exitCode, unwritten.stderr]).toEqual([3, expect.stringContaining("cannot write out")]);
  });

  test("a program that fails with no finding keeps the end of its output, unless told not to", async () => {
    const node = gpuNode();
    const program = ["--", "sh", "-c", "seq 20000; echo mismatch >&2; exit 1"];
    const { exitCode, stderr } = await node.raceboard(["run", ...program]);
    expect([exitCode, stderr]).toEqual([
      3,
      expect.stringMatching(/failed, no findings[^]*raceboard debug --at FILE:LINE/),
    ]);
    const { output } = node.lastRun();
    expect(output).toEqual({ stdout: expect.stringMatching(/^…\n\d{5}\n[^]*\n20000\n$/), stderr: "mismatch\n" });
    expect(output.stdout.length).toBeLessThanOrEqual(MAX_OUTPUT);

    await node.raceboard(["run", "--no-program-output", ...program]);
    await node.raceboard(["run", "--", "seq", "3"]);
    expect(node.uploads().filter(({ runs }) => runs[0].output)).toHaveLength(1);
  });
});

describeWith(["g++", "gdb"], "raceboard debug --at", () => {
  const at = (line: number, thread: string) => [
    "debug",
    "--at",
    `src/kernel.cpp:${line}`,
    "--block",
    "1",
    "--thread",
    thread,
  ];

  test("stops in the named thread with its locals, or says plainly why not", async () => {
    const node = withDebugger(gpuNode());
    const hit = await node.raceboard([...at(STORE_LINE, "5,0"), "--", "./app"]);
    expect(hit.stderr).toContain(`Stopped at src/kernel.cpp:${STORE_LINE} in block (1,0,0), thread (5,0,0).`);
    expect([hit.exitCode, hit.stdout]).toEqual([0, expect.stringContaining("cell = 13")]);

    const moved = await node.raceboard([...at(STORE_LINE - 1, "5"), "--", "./app"]);
    expect(moved.stderr).toContain(`Line ${STORE_LINE - 1} has no code of its own`);
    const missed = await node.raceboard([...at(STORE_LINE, "8"), "--", "./app"]);
    expect([missed.exitCode, missed.stderr]).toEqual([
      3,
      expect.stringContaining("never hit: the program ended first"),
    ]);
    const trapped = await node.raceboard([...at(STORE_LINE, "5"), "--", "./app", "trap"]);
    expect([trapped.exitCode, trapped.stderr]).toEqual([
      3,
      expect.stringContaining("something else stopped the program"),
    ]);
  });

  test("takes no path or argument for a command", async () => {
    const node = withDebugger(gpuNode());
    const exitCodes = [];
    for (const file of [
      "a.cu\nshell echo > ran",
      'a" -line 1 if $_shell("echo > ran") "',
      "a.cu -line 1 if 1; $(echo > ran)",
    ]) {
      exitCodes.push((await node.raceboard(["debug", "--at", `${file}:1`, "--", "./app", "; echo > ran"])).exitCode);
    }
    expect(exitCodes).toEqual([2, 2, 3]);
    expect(existsSync(join(node.cwd, "ran"))).toBe(false);
  });
});
