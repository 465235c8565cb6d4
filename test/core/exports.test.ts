import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { EXPORTS } from "@/core/exports/formats";
import { exportedRun } from "@/core/exports/source";
import { upstreamReport } from "@/core/exports/upstream-report";
import { codeScanningFaults, junitCases, sarifFaults } from "../support/exports";
import { fixture, LABELLED, read, recording } from "./logs";

const NASTY = '=cmd|" /C calc"!A0 <a> & \0\ud800 [x](y) {0}\n@all';
const complete = { target: "solver", tool: "memcheck", reasons: [], findingCount: 0 };
const write = (format: string, findings: object[][], runs = [complete]) =>
  text(EXPORTS[format].write({ runs, findings }));

async function findingsOf(log: string, more = {}) {
  const standing = {
    id: "1",
    url: "http://board.test/p/a/findings/1",
    status: "open",
    review: "unreviewed",
    gates: true,
  };
  const empty = { reason: null, suppression: null, tools: [], targets: [], tests: [], snippets: [] };
  return (await read(log)).bugs.map((bug) => ({ ...bug, kind: bug.report.kind, ...standing, ...empty, ...more }));
}

const overrunWith = (more: object) => findingsOf(recording("memcheck-overrun.log"), more);

test("every fixture's findings, and hostile ones, are valid SARIF, well-formed JUnit and whole JSON", async () => {
  const batches = await Promise.all(LABELLED.map(({ name }) => findingsOf(fixture(name))));
  for (const file of [NASTY, "C:\\my src\\a#1.cu", "//host/a.cu"]) {
    batches.push(
      await overrunWith({ title: NASTY, location: { file, line: 1 }, suppression: NASTY, review: "intended" }),
    );
  }
  const count = batches.flat().length;
  const sarif = JSON.parse(await write("sarif", batches));
  expect(count).toBeGreaterThan(80);
  expect(sarifFaults(sarif)).toEqual([]);
  expect(codeScanningFaults(sarif)).toEqual([]);
  expect(sarif.runs[0].results).toHaveLength(count);
  expect(junitCases(await write("junit", batches))).toHaveLength(count + 1);
  expect(JSON.parse(await write("json", batches)).findings).toHaveLength(count);

  sarif.runs[0].results[0].level = "fatal";
  expect(sarifFaults(sarif)).toEqual([expect.stringContaining("level")]);
});

test("in SARIF a finding with no line is placed in its module, or else in its target", async () => {
  const [finding] = await overrunWith({ location: null, targets: ["fft/tests"] });
  const inModule = (module?: string) => {
    const stacks = [{ role: "device", label: "Device", frames: [{ function: "k", file: null, line: null, module }] }];
    return { ...finding, report: { ...finding.report, stacks } };
  };
  const atLineZero = { ...finding, location: { file: "a.cu", line: 0 } };
  const sarif = JSON.parse(await write("sarif", [[inModule("/opt/lib/libfft.so"), inModule(), atLineZero]]));
  const places = sarif.runs[0].results.map(({ locations }) => locations[0].physicalLocation.artifactLocation.uri);
  expect(places).toEqual(["libfft.so", "fft/tests", "a.cu"]);
  expect([...sarifFaults(sarif), ...codeScanningFaults(sarif)]).toEqual([]);
  sarif.runs[0].results[0].locations = [];
  expect(codeScanningFaults(sarif)).toEqual([expect.stringContaining("no source line")]);
});

test("an incomplete run, or none, is never a pass", async () => {
  const cut = (code: string, findingCount: number, more = {}) =>
    exportedRun({ ...complete, findingCount, reasons: [{ code, message: "Cut." }], ...more });
  const aborted = cut("context-lost", 1, { faulted: true, command: ["./tests", "--gtest_filter=A.B"] });
  const results = async (runs) => junitCases(await write("junit", [], runs)).map(({ result }) => result);
  const succeeded = async (runs) =>
    JSON.parse(await write("sarif", [], runs)).runs[0].invocations[0].executionSuccessful;
  expect(await results([complete, cut("crashed", 0), cut("timed-out", 1), cut("context-lost", 1), aborted])).toEqual([
    "passed",
    "error",
    "error",
    "error",
    "skipped",
  ]);
  expect(await results([])).toEqual(["error"]);
  expect([await succeeded([complete]), await succeeded([cut("crashed", 0)]), await succeeded([])]).toEqual([
    true,
    false,
    false,
  ]);
});

test("in JUnit a finding fails, is skipped once suppressed or dismissed, and passes once fixed", async () => {
  const standings = [
    {},
    { gates: false, suppression: "Ours" },
    { gates: false, review: "intended" },
    { gates: false, status: "fixed" },
  ];
  const cases = junitCases(await write("junit", await Promise.all(standings.map(overrunWith))));
  expect(cases.slice(1).map(({ result }) => result)).toEqual(["failure", "skipped", "skipped", "passed"]);
});

test("no cell of a CSV can be taken for a formula", async () => {
  const findings = await overrunWith({ title: '=1+"a"', reason: " @SUM(A1);-2", location: { file: "+a.cu", line: 3 } });
  const [, row] = (await write("csv", [findings])).split("\r\n");
  expect(row).toContain(`1,"'=1+""a""",out-of-bounds,open,unreviewed,"' @SUM(A1);'-2",,'+a.cu,3,`);
});

test("a report for upstream has the source, the command, the machine and the tool's own words", async () => {
  const snippets = [{ file: "faults.cu", path: "src/faults.cu", firstLine: 13, lines: ["p[i] = v; // ```"] }];
  const [finding] = await overrunWith({ snippets });
  const machines = [{ gpu: "NVIDIA H100", toolkit: "13.0", host: "node-17" }];
  const report = upstreamReport({ ...finding, reproduce: ["compute-sanitizer", "./a b"], commit: "abc", machines });
  expect(report).toContain("`src/faults.cu:13`\n\n````cuda\n>   13  p[i] = v; // ```\n````");
  expect(report).toContain("compute-sanitizer './a b'");
  expect(report).toContain("| `NVIDIA H100` |  |  | `13.0` |");
  expect(report).toContain(finding.report.raw.trim());
  expect(report).not.toContain("node-17");
});
