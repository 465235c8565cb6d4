import fc from "fast-check";
import { expect, test } from "vitest";
import { siteSchema } from "@/core/schema/report";
import { fixture, LABELLED, logOf, marked, overrun, read, recording } from "./logs";

test.each([
  ["recordings/memcheck-segv.log", "crashed"],
  ["recordings/memcheck-missing-binary.log", "program-missing"],
  ["recordings/memcheck-no-cuda.log", "not-instrumented"],
  ["recordings/memcheck-clean.xml", "xml-only"],
  ["recordings/memcheck-segv.xml", "xml-only"],
  ["recordings/memcheck-overrun.log", "context-lost"],
  ["recordings/memcheck-flood.log", "reports-missing"],
  ["recordings/racecheck-hazards.log", "reports-missing"],
  ["field-logs/fail-device-not-supported.log", "tool-failed"],
  ["field-logs/tsan-failed-to-restore.log", "cut-short"],
])("%s is not complete, because %s", async (name, code) => {
  expect((await read(fixture(name))).codes[0]).toBe(code);
});

test.each(["racecheck-analysis.log", "memcheck-leak.log", "synccheck-mask.log", "tsan-fiber-addr2line.log"])(
  "%s has findings and is complete",
  async (name) => {
    expect(await read(recording(name))).toMatchObject({ outcome: "findings", complete: true });
  },
);

test.each([
  ["nothing", ""],
  ["a test's own output", "PASS 3 of 3\n"],
  ["Valgrind's summary", "==12== ERROR SUMMARY: 0 errors from 0 contexts\n"],
  ["a rule of equals signs", "=========\n========= Results\n"],
  ["another program's XML", "<list><record><id>1</id></record></list>"],
  ["binary data", Buffer.from(Array.from({ length: 4000 }, (_, i) => (i * 37) % 256))],
])("a file of %s has no sanitizer output", async (_, log) => {
  expect(await read(log)).toMatchObject({ outcome: "incomplete", codes: ["no-output"] });
});

test("no part of a clean log short of its summary is clean", async () => {
  const log = recording("memcheck-clean.log");
  for (let end = 0; end < log.lastIndexOf("errors") + "error".length; end++) {
    expect((await read(log.slice(0, end))).outcome).toBe("incomplete");
  }
});

test("one rank that never finished spoils another's clean summary", async () => {
  const banner = "========= COMPUTE-SANITIZER\n";
  expect((await read(`0: ${banner}1: ${banner}0: ========= ERROR SUMMARY: 0 errors\n`)).codes).toEqual(["cut-short"]);
  expect((await read(banner + recording("memcheck-clean.log"))).codes).toEqual(["cut-short"]);
});

test("a summary that counts errors which the log does not show is not clean", async () => {
  expect((await read(marked(["COMPUTE-SANITIZER", "ERROR SUMMARY: 2 errors"]))).codes).toEqual(["reports-missing"]);
});

test("only racecheck names itself in a clean log", async () => {
  expect((await read(recording("memcheck-clean.log"))).tool).toBeNull();
  expect((await read(recording("racecheck-global-race-missed.log"))).tool).toBe("racecheck");
});

test.each([
  [
    [
      "Tensor core misuse of size 64",
      "    at mma(half *)+0x40 in mma.cu:7",
      "    by thread (0,0,0) in block (0,0,0)",
      "",
    ],
  ],
  [["Something new went wrong at 0x1234", ""]],
])("a report of an unknown kind is kept with its text", async (report) => {
  const { bugs, complete } = await read(logOf(report));
  expect(bugs).toMatchObject([{ report: { kind: "unknown", raw: marked(report.slice(0, -1)).trimEnd() } }]);
  expect(complete).toBe(true);
});

test("an unknown XML record is kept with its text", async () => {
  const record = "<record><kind>Novel</kind><what><text>Novel fault</text></what></record>";
  const { reports } = await read(`<ComputeSanitizerOutput>${record}</ComputeSanitizerOutput>`);
  expect(reports).toMatchObject([{ kind: "unknown", message: "Novel fault", raw: record }]);
});

test("a remark that the tool does not count as an error is a note, not a finding", async () => {
  const log = marked(["COMPUTE-SANITIZER", "Tracking 3 streams", "ERROR SUMMARY: 0 errors"]);
  expect(await read(log)).toMatchObject({ outcome: "clean", notes: ["Tracking 3 streams"] });
});

test("ThreadSanitizer's own failure is a reason", async () => {
  expect((await read("FATAL: ThreadSanitizer: unexpected memory mapping 0x5-0x6\n")).codes).toEqual(["tool-failed"]);
  expect((await read("==1==ERROR: ThreadSanitizer: SEGV on unknown address 0x0\n")).codes).toEqual(["crashed"]);
});

test("a symbol of 100 KB and a stack of 500 frames are read whole", async () => {
  const kernel = `deep<${"pair<int, float>, ".repeat(6000)}int>`;
  const frames = Array.from({ length: 500 }, (_, i) => `        Device Frame: f${i}()+0x10 in app.cu:${i + 1}`);
  const { reports, bugs } = await read(logOf([...overrun({ kernel }).slice(0, -1), ...frames, ""]));
  expect(reports[0].stacks[0].frames).toHaveLength(501);
  expect(reports[0].stacks[0].frames[0].function).toBe(`${kernel}(int *)`);
  expect(bugs[0].title).toBe("Out-of-bounds global write in deep (kernel f499)");
});

test("a damaged log gives valid sites, and is never clean when it had reports", async () => {
  const logs = LABELLED.filter(({ expected }) => expected.outcome === "findings").map(({ name }) =>
    fixture(name).slice(0, 6000),
  );
  const splice = fc.tuple(
    fc.nat(),
    fc.nat(40),
    fc.oneof(fc.string(), fc.constantFrom("\n", "0x", "99999999999999999999", "<", "(")),
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...logs), fc.array(splice, { maxLength: 6 }), async (log, splices) => {
      const damaged = splices.reduce(
        (text, [at, cut, put]) => text.slice(0, at % text.length) + put + text.slice((at % text.length) + cut),
        log,
      );
      const { sites, outcome } = await read(damaged);
      expect(outcome).not.toBe("clean");
      for (const site of sites) siteSchema.parse(site);
    }),
    { seed: 4, numRuns: 600 },
  );
});

test("a report whose first line says nothing still has a title", async () => {
  const { bugs } = await read("WARNING: ThreadSanitizer:  (pid=1)\n");
  expect(bugs.map(({ title }) => title)).toEqual(["Other report"]);
});
