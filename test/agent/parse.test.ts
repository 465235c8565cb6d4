import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CLI, gpuNode, recording } from "./support/node";

const overrun = readFileSync(recording("memcheck-overrun.log"), "utf8");

/** A log of one fault, reported many times. */
function flood(reports: number) {
  const block = `${overrun.split("\n").slice(1, 10).join("\n")}\n`;
  return `========= COMPUTE-SANITIZER\n${block.repeat(reports)}========= ERROR SUMMARY: ${reports} errors\n`;
}

test("prints every report with its site, and the findings that they make", async () => {
  const { exitCode, stdout } = await gpuNode().raceboard(["parse", recording("memcheck-overrun.log"), "--json"]);
  const parsed = JSON.parse(stdout);
  expect(exitCode).toBe(0);
  expect(parsed).toMatchObject({
    outcome: "findings",
    findings: [{ location: { file: "faults.cu", line: 13 }, count: 3 }],
  });
  expect(parsed.reports).toHaveLength(6);
  expect(parsed.reports[0]).toMatchObject({ tool: "memcheck", site: { pc: "0xc0", kind: 16 } });
});

test("takes CuSan's records for no log, and says what to import", async () => {
  const { stdout } = await gpuNode().raceboard(["parse", recording("../missing-wait.jsonl"), "--json"]);
  const reasons = [{ code: "no-output", message: expect.stringMatching(/CuSan's records.*standard error/) }];
  expect(JSON.parse(stdout)).toMatchObject({ outcome: "incomplete", findings: [], reasons });
});

test("reads a gzipped log from standard input", async () => {
  const input = gzipSync(readFileSync(recording("memcheck-clean.log")));
  const { stdout } = await gpuNode().raceboard(["parse", "-", "--json"], { input });
  expect(JSON.parse(stdout)).toMatchObject({
    outcome: "clean",
    complete: true,
    reports: [],
    findings: [],
    reasons: [],
  });
});

test("calls a file with no sanitizer output incomplete, and still exits 0", async () => {
  const { exitCode, stdout } = await gpuNode().raceboard(["parse", "-", "--json"], { input: "all tests passed\n" });
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ outcome: "incomplete", reasons: [{ code: "no-output" }] });
});

test("gets an output larger than its heap through a slow pipe", async () => {
  const node = gpuNode();
  const log = node.write("flood.log", flood(30_000));
  const script = '"$0" --max-old-space-size=32 "$1" parse "$2" --json | { sleep 1; cat; }';
  const { stdout } = await execa("sh", ["-c", script, process.execPath, CLI, log], { maxBuffer: 1e9 });
  expect(stdout.length).toBeGreaterThan(2 ** 25);
  expect(JSON.parse(stdout).reports).toHaveLength(30_000);
});

test("ends quietly when its reader leaves", async () => {
  const log = gpuNode().write("flood.log", flood(5000));
  const script = '{ "$0" "$1" parse "$2" --json; echo "exit $?" >&2; } | head -c 10';
  expect((await execa("sh", ["-c", script, process.execPath, CLI, log])).stderr).toBe("exit 0");
});

test("without --json, says what went wrong and where, in text that cannot drive a terminal", async () => {
  const input = overrun.replaceAll("faults.cu", "fau\u009b2J\u202elts.cu");
  const { stdout } = await gpuNode().raceboard(["parse", "-"], { input });
  expect(stdout).toMatch(/out.of.bounds/i);
  expect(stdout).toContain("lts.cu:13");
  expect(stdout).not.toMatch(/[\u009b\u202e]/);
});

test.each([
  [["parse", "absent.log"], "absent.log"],
  [["parse", "."], "directory"],
  [["import", recording("memcheck-clean.log"), "absent.log"], "absent.log"],
  [["import", "--project", "My Project", "-"], "--project"],
  [["import", "--pr", "12x", "-"], "--pr"],
  [["import", "-", "-"], "only once"],
  [["run", "--tool", "memchek", "--", "true"], "memcheck, racecheck"],
  [["run", "--timeout", "soon", "--", "true"], "--timeout"],
  [["run", "./app"], "after --"],
  [["run", "stray", "--", "true"], "stray"],
  [["run", "--padding", "--", "true"], "needs a value"],
  [["run", "--tool-arg=--prefix=x", "--", "true"], "--prefix"],
  [["run", "--tool", "cusan", "--padding", "64", "--", "true"], "--padding"],
  [["upload", "absent"], "absent"],
  [["serve", "--port", "70000"], "--port"],
  [["frobnicate"], "unknown command"],
  [[], "Usage"],
])("%j is a usage error that names its cause, and stores nothing", async (args, cause) => {
  const node = gpuNode();
  const { exitCode, stdout, stderr } = await node.raceboard(args);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: "" });
  expect(stderr).toContain(cause);
  expect(node.spooled()).toEqual([]);
});
