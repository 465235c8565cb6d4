import fc from "fast-check";
import { expect, test } from "vitest";
import { readLog } from "@/core/readers/read-log";
import { Dealer } from "@/core/readers/common/dealer";
import { splitByOrigin } from "@/core/readers/common/mixed-ranks";
import { SanitizerTextReader } from "@/core/readers/compute-sanitizer/text";
import { SanitizerXmlReader } from "@/core/readers/compute-sanitizer/xml";
import { ThreadSanitizerReader } from "@/core/readers/thread-sanitizer/text";
import { FORMATS } from "../bench/large-logs";
import { SHAPES } from "../bench/real-logs";
import { fixture, LABELLED, logOf, marked, overrun, read } from "./logs";

async function expectSameWithShortcuts(log: string, name?: string) {
  const { sites, reasons, reportCount } = await read(log);
  expect.soft(await readLog([Buffer.from(log)]), name).toMatchObject({ sites, reasons, reportCount });
}

test("each fixture, four times over, reads the same whether or not its repeats are passed over", async () => {
  for (const { name } of LABELLED.filter(({ name }) => !name.includes("flood"))) {
    await expectSameWithShortcuts(fixture(name).repeat(4), name);
  }
});

const { "memcheck, ranks mixed line by line": mixed, ...skipped } = SHAPES;
/** Three bugs, ten times each. */
const floodOf = ({ report }) => Array.from({ length: 30 }, (_, i) => report((i % 3) + i * 8000)).join("");

test.each(Object.entries({ ...FORMATS, ...skipped, mixed }))("so does a flood of %s", (_, format) =>
  expectSameWithShortcuts(floodOf(format)),
);

test.each(Object.entries({ ...FORMATS, ...skipped }))("most lines of a flood of %s are never read", (_, format) => {
  let [offered, reports] = [0, 0];
  const sink = {
    wantsEveryReport: false,
    report: () => reports++,
    recognize() {},
    testOf() {},
    doubt() {},
    note() {},
    endProcess() {},
  };
  const counter = { take: () => ++offered < 0, end() {} };
  const readers = [
    counter,
    new SanitizerTextReader(sink),
    new ThreadSanitizerReader(sink),
    new SanitizerXmlReader(sink),
  ];
  const log = floodOf(format).replaceAll("\r", "");
  new Dealer(readers).deal(log);
  for (const reader of readers) reader.end();
  expect(reports).toBe(30);
  expect(offered).toBeLessThan(log.split("\n").length / 2);
});

test("ranks that are mixed line by line read the same in one chunk as in many, which are sorted by rank", async () => {
  const log = Buffer.from(floodOf(mixed));
  const chunks = Array.from({ length: Math.ceil(log.length / 5000) }, (_, i) => log.subarray(i * 5000, (i + 1) * 5000));
  const countsOf = ({ sites, reasons }) => [sites.map(({ count }) => count), reasons];
  expect(countsOf(await readLog(chunks))).toEqual(countsOf(await read(log)));
});

test("sorting by rank keeps each rank's lines in their order, whatever their prefixes", () => {
  const prefixes = ["[1,0]<stdout>:", "[1,0]<stderr>:", "[1,10]<stdout>:", "7: ", "7: [rank1]: ", "12:00:00 7: "];
  const rankOf = (line: string) => [0, 0, 1, 2, 3, 2][prefixes.findLastIndex((prefix) => line.startsWith(prefix))];
  const drawn = fc.array(fc.tuple(fc.constantFrom(...prefixes), fc.constantFrom("========= ", "step ")), {
    minLength: 1,
    size: "medium",
  });
  const property = fc.property(drawn, (parts) => {
    const lines = parts.map(([prefix, start], i) => `${prefix}${start}${i}`);
    const ranks = [...new Set(lines.map(rankOf))];
    const sorted = ranks.map((rank) => lines.filter((line) => rankOf(line) === rank).join("\n"));
    expect(splitByOrigin(lines.join("\n"))).toEqual(sorted);
    const withRest = [...lines, "========= of a wrapped line", ...lines].join("\n");
    expect(splitByOrigin(withRest)).toEqual([withRest]);
  });
  fc.assert(property, { seed: 1 });
});

test("an XML record that is cut short still counts when repeats follow it", async () => {
  const record = SHAPES["memcheck's XML"].report(0);
  const cut = record.slice(0, record.indexOf("<hostStack>"));
  await expectSameWithShortcuts(`${record.repeat(4)}${cut}\n${record.repeat(4)}${cut}\n=\n${record}`);
});

test("reports that differ only in a PC, a line or a verdict are not repeats", async () => {
  const misaligned = overrun().map((line) => line.replace("out of bounds", "misaligned"));
  const reports = [overrun(), overrun({ pc: 0x90 }), overrun({ line: 11 }), misaligned];
  const { sites } = await readLog([Buffer.from(logOf(...reports.flatMap((report) => Array(5).fill(report))))]);
  expect(sites.map(({ count }) => count)).toEqual([5, 5, 5, 5]);
});

test("a repeat may still go on after its blank line", async () => {
  const more = marked(["    Device Frame: outer()+0x10 in app.cu:99", ""]);
  await expectSameWithShortcuts(marked(overrun()).repeat(5) + more);
});

test("an error that follows a fault in one rank, and is the finding in another, names that other", async () => {
  const failed = ["Program hit cudaErrorLaunchFailure (error 719) on CUDA API call to cudaFree.", ""];
  const ofRank = (rank: number, log: string) => log.replace(/^=/gm, `${rank}: =`);
  const { sites } = await readLog([
    Buffer.from(ofRank(0, logOf(overrun(), failed)) + ofRank(1, logOf(failed, failed))),
  ]);
  expect(sites.map(({ report }) => [report.kind, report.origin])).toEqual([
    ["out-of-bounds", "0"],
    ["api-error", "1"],
  ]);
});

const tsanReport = (what: string, ...accesses: string[]) => [
  `WARNING: ThreadSanitizer: ${what} (pid=7)`,
  ...accesses.flatMap((access, i) => [
    `  ${access} of size 4 at 0x7b04 by thread T${i + 1}:`,
    `    #0 f /a.cc:${i + 3}:1 (a+0x${i + 1}0)`,
    "",
  ]),
  `SUMMARY: ThreadSanitizer: ${what} /a.cc:3:1 in f`,
  "==================",
];

test.each(["(Actor pid=7, ip=10.0.0.1)", "(pid=7, ip=10.0.0.1)", "(Actor pid=7)", "(pid=7)"])(
  "a repeat behind Ray's %s counts for its own process, so the log is complete",
  async (prefix) => {
    const lines = ["==================", ...tsanReport("data race", "Write"), "ThreadSanitizer: reported 1 warnings"];
    const ofOne = lines.map((line) => `${prefix} ${line}\n`).join("");
    const log = [101, 102, 103, 104, 105, 106].map((pid) => ofOne.replaceAll("pid=7", `pid=${pid}`)).join("");
    expect(await readLog([Buffer.from(log)])).toMatchObject({ reasons: [], reportCount: 6 });
  },
);

test("a read and a write of freed memory from one stack are not repeats", async () => {
  const lines = ["Read", "Write"].flatMap((access) => tsanReport("heap-use-after-free", access, "Previous write"));
  const { sites } = await readLog([Buffer.from(`${lines.join("\n")}\n`)]);
  expect(sites.map(({ report }) => report.accesses[0].direction)).toEqual(["read", "write"]);
});

test("a report whose end was not recognized is no repeat of the one before it", async () => {
  const whole = tsanReport("data race", "Write", "Previous write");
  const garbled = whole.map((line, i) => (i < 3 ? line : `noise ${line}`));
  await expectSameWithShortcuts(`${[whole, whole, garbled, garbled, garbled].flat().join("\n")}\n`);
});
