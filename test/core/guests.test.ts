import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readLog } from "@/core/readers/read-log";
import { fixture, LABELLED, logOf, marked, meaningOf, overrun, read, recording } from "./logs";

const guest = (name: string) => fixture(`guest-logs/${name}.log`);
const GUESTS = LABELLED.filter(({ name }) => name.startsWith("guest-logs/")).map(({ name }) => name);
const BANNER = marked(["COMPUTE-SANITIZER"]);
const inCleanRun = (output: string) => BANNER + output + marked(["ERROR SUMMARY: 0 errors"]);
const assertIn = (name: string, line = 5) =>
  `a.cu:${line}: void ${name}(int): block: [0,0,0], thread: [0,0,0] Assertion \`n > 0\` failed.\n`;

test.each([
  [" 45%|####  | 9/20 [00:01<00:01,  8.1it/s]", "../src/a.cu"],
  ["1/9 [00:02<00:16,  2.0s/it, loss=0.3]", "/src/a.cu"],
  ["1/9 [00:02<00:16,  2.0s/it]", "a.cu"],
  ["", "/home/me/my src/a.cu"],
  ["", "C:\\Program Files\\a.cu"],
  ["/usr/bin/app ", "/src/a.cu"],
])("after %j, the file is %s", async (before, file) => {
  for (const line of [assertIn("k").replace("a.cu", file), `${file}:5:3: runtime error: division by zero\n`]) {
    const { sites } = await readLog([Buffer.from(before + line)]);
    expect(sites.map(({ report }) => report.stacks[0].frames[0].file)).toEqual([file]);
  }
});

test("a frame in Visual Studio's style has its line", async () => {
  const log = "==7==ERROR: AddressSanitizer: attempting double-free on 0x10\n    #0 0x55 in f(int) C:\\a.cpp(11,3)\n\n";
  expect((await read(log)).sites[0].report.stacks[0].frames).toMatchObject([
    { function: "f(int)", file: "C:\\a.cpp", line: 11, column: 3 },
  ]);
});

describe("between a banner and its 0 errors", () => {
  test.each(GUESTS)("%s has its findings, and does not name the run's tool", async (name) => {
    const log = inCleanRun(fixture(name));
    expect((await meaningOf(log)).findings).toEqual((await meaningOf(fixture(name))).findings);
    expect(await read(log)).toMatchObject({ outcome: "findings", tool: null });
  });

  test.each([
    ["SUMMARY: AddressSanitizer: heap-use-after-free a.c:1 in f", "reports-missing"],
    ["==7==ERROR: LeakSanitizer: detected memory leaks", "reports-missing"],
    ["SUMMARY: UndefinedBehaviorSanitizer: undefined-behavior a.c:1:2", "reports-missing"],
    ["==7==LeakSanitizer has encountered a fatal error.", "tool-failed"],
    ["==7==ASan runtime does not come first in initial library list; you should link it", "tool-failed"],
  ])("%s is not clean", async (line, code) => {
    expect(await read(inCleanRun(`${line}\n`))).toMatchObject({ outcome: "incomplete", codes: [code] });
  });

  test.each([
    "panic: runtime error: index out of range [3] with length 3",
    "rules.star:3:5: runtime error: division by zero",
    "demo: main.cpp:20: int main(): Assertion `ok' failed.",
    "AssertionError: Assertion `a` failed.",
    "-- Building with AddressSanitizer: OFF",
    "error: no CUDA Exception: none",
    "+ grep -q 'ERROR: AddressSanitizer: ' out.txt",
    'expected "ERROR: AddressSanitizer: heap-buffer-overflow" in its output',
    "+ grep 'CSAN detected a possible data race' out.txt",
  ])("%s is the program's own", async (line) => {
    expect((await read(inCleanRun(`${line}\n`))).outcome).toBe("clean");
  });
});

test("only LeakSanitizer's summary shows that a program came to its end", async () => {
  const cut = guest("lsan-alone").replace(/SUMMARY.*/, "");
  const logs = [guest("lsan-alone"), cut, guest("ubsan-gcc"), guest("asan-heap")];
  const codes = await Promise.all(logs.map(async (log) => (await read(log)).codes));
  expect(codes).toEqual([[], ["cut-short"], ["cut-short"], ["context-lost"]]);
});

test("a report takes no frames from what follows it", async () => {
  const backtrace = "#0 0x4005d0 in other /src/other.c:1\n";
  const [report] = (await read(`a.c:3:1: runtime error: division by zero\n${"step\n".repeat(20)}${backtrace}`)).reports;
  expect(report.stacks[0].frames).toMatchObject([{ file: "a.c", line: 3 }]);
  const tsan = recording("tsan-fiber-addr2line.log");
  expect((await read(guest("ubsan-gcc") + tsan)).reports.slice(2)).toEqual((await read(tsan)).reports);
  expect((await read(guest("torch-race"))).reports[0].stacks.map(({ frames }) => frames.length)).toEqual([2, 2, 1]);
});

test("tagged ranks may interleave the reports of any guests", async () => {
  const property = fc.asyncProperty(fc.subarray(GUESTS, { minLength: 2, maxLength: 3 }), async (names) => {
    const ranks = names.map((name, rank) => fixture(name).replace(/^/gm, `[rank${rank}]: `).split("\n"));
    const mixed = Array.from({ length: 200 }, (_, i) => ranks.flatMap((lines) => lines[i] ?? [])).flat();
    const [together, inTurn] = [await meaningOf(mixed.join("\n")), await meaningOf(ranks.flat().join("\n"))];
    expect(together.findings.sort()).toEqual(inTurn.findings.sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

describe("an assert under compute-sanitizer", () => {
  const exception = (kernel: string) => ["Warp assert", `    at ${kernel}(int)+0x10`, ""];
  const shapeOf = async (log: string) =>
    (await read(log)).sites.map(({ report, consequences }) => [report.kind, ...consequences.map((c) => c.report.kind)]);

  test("is one finding, at its own line", async () => {
    const log = assertIn("inlined") + recording("memcheck-assert.log");
    expect(await shapeOf(log)).toEqual([["device-assert", "hardware-exception", "api-error"]]);
  });

  test("does not hide another whose message was lost", async () => {
    const log = assertIn("first") + logOf(exception("first"), exception("second"));
    expect((await shapeOf(log)).sort()).toEqual([["device-assert", "hardware-exception"], ["hardware-exception"]]);
  });
});

describe("a run's start and end", () => {
  const TAILS = ["./flow(+0x9c10)[0x55d0c0a09c10]", "main in app.cu:3", "[4 hazards]", "(BuildId: 12ab)", "x", ""];
  const output = fc
    .array(fc.constantFrom(...TAILS), { maxLength: 5 })
    .map((lines) => lines.map((l) => `${l}\n`).join(""));

  test("stand whatever follows them, at any width", async () => {
    const property = fc.asyncProperty(output, output, fc.nat(100), async (first, second, indent) => {
      const mark = (text: string) => " ".repeat(indent) + marked([text]);
      const whole = mark("COMPUTE-SANITIZER") + first + mark("ERROR SUMMARY: 0 errors") + second;
      expect((await read(whole)).outcome).toBe("clean");
      expect((await read(whole + mark("COMPUTE-SANITIZER") + first)).codes).toEqual(["cut-short"]);
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

test("a paste may begin just after the first line's tag", async () => {
  for (const log of [marked(overrun()), guest("asan-heap").replace(/.*\n/, "")]) {
    const tagged = log.replace(/\n(?=[^])/g, "\n10: ");
    expect((await meaningOf(tagged)).findings).toEqual((await meaningOf(log)).findings);
  }
});

test("a finding names the GoogleTests that were running, repeats too", async () => {
  const during = (name: string, text: string) => `[ RUN      ] ${name}\n${text}[  FAILED  ] ${name} (1 ms)\n`;
  const fault = marked(overrun());
  const log = [
    during("A.first", fault.repeat(5)),
    during("A.clean", ""),
    during("A/Typed/0.second", fault.repeat(5) + recording("tsan-fiber-addr2line.log")),
    during("B.last", assertIn("check")),
    marked(overrun({ line: 99 })),
  ].join("");
  const { sites } = await readLog([Buffer.from(log)]);
  expect(sites.map(({ report, tests }) => [report.tool, tests]).sort()).toEqual([
    ["assert", ["B.last"]],
    ["memcheck", undefined],
    ["memcheck", ["A.first", "A/Typed/0.second"]],
    ["tsan", ["A/Typed/0.second"]],
  ]);
});
