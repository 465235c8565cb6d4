import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { decodeRecords } from "@/agent/run/cusan/records";
import { reasonsFor } from "@/agent/run/cusan/evidence";
import { checkKept, MOST_KEPT_CHARS, MOST_SITES } from "@/core/base/limits";
import { readLog } from "@/core/readers/read-log";
import { importRules } from "@/core/suppressions/formats";
import { verdictOf } from "@/core/runs/verdict";
import { logOf, marked, overrun, race, read, recording } from "./logs";

const MIB = 2 ** 20;
const CLEAN = recording("memcheck-clean.log");
const XML = "<ComputeSanitizerOutput>";

/** A log that never ends, so that a test ends only if the reading does. */
function* endless(start: string, part: (n: number) => string | Buffer) {
  yield Buffer.from(start);
  for (let n = 0; ; n++) {
    const next = part(n);
    yield typeof next === "string" ? Buffer.from(next) : next;
  }
}

async function refusalOf(source: Iterable<Uint8Array>) {
  const reading = await readLog(source);
  expect(verdictOf(reading).complete).toBe(false);
  expect(reading.reasons[0].code).toBe("cut-short");
  return reading.reasons[0].message;
}

describe("after a clean summary", () => {
  const megabyte = Buffer.alloc(MIB, "x");

  test.each([
    ["a line", "", () => megabyte, /line has no end after 256 MiB/],
    [
      "a report",
      marked(overrun().slice(0, 2)),
      () => marked(["    Device Frame: f()+0x10"]).repeat(500),
      /20,000 lines/,
    ],
    ["a report of long lines", marked(overrun().slice(0, 2)), () => marked([`    at${megabyte}`]), /exceed 64 MiB/],
    ["a TSan report", "WARNING: ThreadSanitizer: data race\n", () => "    #0 f a.c:1\n".repeat(500), /20,000 lines/],
    [
      "an ASan report",
      "==1==ERROR: AddressSanitizer: SEGV\n",
      () => "  #0 0x1 in f a.c:1\n".repeat(500),
      /20,000 lines/,
    ],
    ["a backtrace", "CUDA Exception: Warp Assert\n", () => `#0 ${megabyte} ()\n`, /exceed 64 MiB/],
    [
      "a list of ranks that assert",
      "",
      (n) => `[rank${n}]: a.cu:1: f: block: [0,0,0], thread: [0,0,0] Assertion \`a\` failed.\n`,
      /100,000 ranks/,
    ],
    ["a record", `${XML}<record>`, () => "<a/>\n".repeat(5000), /200,000 lines/],
    [
      "a list of ranks",
      "",
      (n) => Array.from({ length: 500 }, (_, i) => `[rank${n * 500 + i}]: ========= \n`).join(""),
      /100,000 ranks/,
    ],
    [
      "a list of bugs",
      "",
      (n) => marked(overrun({ line: n + 1 }).toSpliced(-1, 0, `    ${megabyte}`, "    .")),
      /exceed 128 MiB/,
    ],
  ])("%s without end is refused", async (_, start, part, message) => {
    expect(await refusalOf(endless(CLEAN + start, part))).toMatch(message);
  });

  test.each([1, 2])("a bomb of %i layers is refused long before its end", async (layers) => {
    const member = gzipSync(`${"x".repeat(4 * MIB)}\n`);
    const bomb = layers === 1 ? member : gzipSync(Buffer.concat(Array(100).fill(member)));
    const start = layers === 1 ? gzipSync(CLEAN) : gzipSync(gzipSync(CLEAN));
    expect(await refusalOf([start, ...Array(10_000).fill(bomb)])).toMatch(/unpacks to over 500 times its size/);
  });
});

test("bytes that were read ahead do not excuse a bomb before them", async () => {
  const bomb = gzipSync("x".repeat(12 * MIB));
  expect(await refusalOf([Buffer.concat([bomb, gzipSync(CLEAN.repeat(3000), { level: 0 })])])).toMatch(
    /unpacks to over/,
  );
});

test("a log that is gzipped twice is read, and three times refused", async () => {
  expect((await read(gzipSync(gzipSync(CLEAN)))).outcome).toBe("clean");
  expect(await refusalOf([gzipSync(gzipSync(gzipSync(CLEAN)))])).toMatch(/gzipped more than 2 times/);
});

test("one report printed over and over, as tightly as gzip packs it, is no bomb", async () => {
  const log = logOf(...Array(1000).fill(overrun()));
  const { reasons, reportCount } = await readLog([gzipSync(log.repeat(50), { level: 9 })]);
  expect(log.length * 50).toBeGreaterThan(8 * MIB);
  expect({ reasons, reportCount }).toEqual({ reasons: [], reportCount: 50_000 });
});

test("a line of 16 MiB is read; a longer one is skipped, and the reports around it are kept", async () => {
  const around = (length: number) => `${logOf(overrun())}${"x".repeat(length)}\n${logOf(overrun({ line: 20 }))}`;
  expect(await read(around(16 * MIB))).toMatchObject({ complete: true, reportCount: 2 });
  const message = "A line of more than 16 MiB was not read.";
  expect(await read(around(16 * MIB + 1))).toMatchObject({ reasons: [{ message }], reportCount: 2 });
});

test("what came before a refusal stands, the start of the endless report too", async () => {
  const start = logOf(overrun()) + marked(overrun({ line: 20 }).slice(0, -1));
  const { sites } = await readLog(endless(start, () => marked(["    and so on"]).repeat(500)));
  expect(sites.map(({ report }) => report.stacks[0].frames[0].line)).toEqual([10, 20]);
});

test("a source that is left half read is closed", async () => {
  const source = endless("WARNING: ThreadSanitizer: data race\n", () => "    #0 f a.c:1\n".repeat(500));
  await readLog(source);
  await expect.poll(() => source.next().done).toBe(true);
});

test("100,000 distinct reports are kept, and no more", () => {
  expect(() => checkKept({ reports: MOST_SITES, chars: MOST_KEPT_CHARS })).not.toThrow();
  expect(() => checkKept({ reports: MOST_SITES + 1, chars: 0 })).toThrow("more than 100,000 distinct reports");
});

test("a race with thousands of ends is refused, since each would keep the whole text", async () => {
  const ends = (count: number) => logOf(race(1, ...Array.from({ length: count }, (_, i) => i + 2)));
  expect((await read(ends(300))).bugs).toHaveLength(300);
  expect(await refusalOf([Buffer.from(ends(3000))])).toMatch(/3,001 ends/);
});

describe("XML", () => {
  const laughs = Array.from({ length: 30 }, (_, i) => `<!ENTITY e${i + 1} "&e${i};&e${i};">`).join("\n");
  const record = "<record><kind>Api</kind><what><text>&e30;</text></what></record>";
  const deep = `${XML}<record>${"<a>".repeat(100_000)}</record></ComputeSanitizerOutput>`;
  const declaring = [
    `<!DOCTYPE a [<!ENTITY e0 "ha">\n${laughs}]>\n${XML}${record}</ComputeSanitizerOutput>`,
    `<!DOCTYPE ComputeSanitizerOutput SYSTEM "entities.dtd">${XML}${record}</ComputeSanitizerOutput>`,
  ];

  test.each(declaring)("with a DTD is refused, as a log and as suppressions: %#", async (xml) => {
    expect(await refusalOf([Buffer.from(CLEAN + xml)])).toMatch(/declares a DTD or entities/);
    expect(() => importRules(xml)).toThrow(/a DTD is not read/);
  });

  test("that is too deep is refused, as a log and as suppressions", async () => {
    expect(await refusalOf([Buffer.from(CLEAN + deep)])).toMatch(/nested more than 100 deep/);
    expect(() => importRules(deep)).toThrow(/nested more than 100 deep/);
  });

  test("that a program prints says nothing against its run", async () => {
    const output = `<!DOCTYPE html>\n<!ENTITY a "b">\n<record>\n${"step\n".repeat(200_001)}`;
    expect((await read(output + CLEAN)).outcome).toBe("clean");
  });
});

test.each([`${"a: ".repeat(20_000)}b\nc: d`, "[".repeat(20_000)])("YAML that is too deep is refused: %#", (value) => {
  expect(() => importRules(`version: 1\nrules:\n  - reason: ${value}\n`)).toThrow(/^line \d+: .*nested/i);
});

test("CuSan's records with a line that has no end are not complete", async () => {
  const start =
    '{"type":"start","version":1,"origin":"pid 1","program":"a"}\n{"type":"end","crashed":false,"counters":{}}\n';
  const megabyte = Buffer.alloc(MIB, "x");
  const records = await decodeRecords(
    "a.jsonl",
    endless(start, () => megabyte),
  );
  const message = "The file of a (pid 1) was not read to its end: a line has no end after 256 MiB.";
  expect(reasonsFor([records], { code: 0, signal: null })).toEqual([{ code: "cut-short", message }]);
});
