import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fixture, LABELLED, logOf, marked, meaningOf, overrun, read, recording } from "./logs";

const eachLine = (change) => (log: string) => log.replace(/\n$/, "").split("\n").map(change).join("\n") + "\n";
const clock = (i: number) => `12:00:${String(i % 60).padStart(2, "0")}.${1000 + i}`;

const cutAt = (width: number) => eachLine((line) => line.match(new RegExp(`.{1,${width}}`, "g"))?.join("\n") ?? "");
const breakAtSpaces = (width: number) =>
  eachLine((line) => line.replace(new RegExp(`(?=.{${width + 1}})(.{20,${width}}) `, "g"), "$1\n"));

const FORMS = {
  CRLF: (log) => log.replaceAll("\n", "\r\n"),
  "doubled CR": (log) => log.replaceAll("\n", "\r\r\n"),
  "lone CR": (log) => log.replaceAll("\n", "\r"),
  "UTF-8 with a BOM": (log) => `\ufeff${log}`,
  "UTF-16LE": (log) => Buffer.from(`\ufeff${log.replaceAll("\n", "\r\n")}`, "utf16le"),
  "UTF-16BE": (log) => Buffer.from(`\ufeff${log}`, "utf16le").swap16(),
  "UTF-16BE without a BOM": (log) => Buffer.from(log, "utf16le").swap16(),
  gzip: (log) => gzipSync(log),
  "gzipped UTF-16": (log) => gzipSync(Buffer.from(`\ufeff${log}`, "utf16le")),
  colour: eachLine((line) => `\x1b[1;31m${line}\x1b[0m\x1b[K`),
  indentation: eachLine((line) => `    ${line}`),
  "trailing spaces": eachLine((line) => `${line}  `),
  "trimmed lines": eachLine((line) => line.trim()),
  "collapsed spaces": eachLine((line) => line.replace(/ +/g, " ")),
  "non-breaking spaces": (log) => log.replaceAll("  ", "\u00a0 "),
  "double spacing": (log) => log.replaceAll("\n", "\n\n"),
  "a Markdown fence": (log) => `It fails:\n\n\`\`\`text\n${log}\n\`\`\`\nAny idea?\n`,
  "a Markdown quote": eachLine((line) => `> ${line}`),
  "GitHub Actions and ctest": eachLine((line, i) => `2026-01-31T${clock(i)}Z 61: ${line}`),
  GitLab: eachLine((line, i) => `2026-01-31T${clock(i)}Z 01O ${line}`),
  Jenkins: eachLine((line, i) => `[2026-01-31T${clock(i)}Z] ${line}`),
  "gh run view": eachLine((line, i) => `gpu tests\tRun ctest\t2026-01-31T${clock(i)}Z ${line}`),
  torchrun: eachLine((line) => `[rank3]: ${line}`),
  "Docker Compose": eachLine((line) => `tests-1  | ${line}`),
  "Docker's json-file driver": eachLine((line) =>
    // It cuts a long line into entries.
    (`${line}\n`.match(/[^]{1,100}/g) ?? []).map((log) => JSON.stringify({ log, stream: "stderr" })).join("\n"),
  ),
  "a logger's own prefix": eachLine((line, i) => `INFO runner ${clock(i)} - ${line}`),
  "pytest around it": (log) =>
    `========= test session starts =========\n${log}\n========= 3 passed in 0.1s =========\n`,
  "the program's output between its lines": (log) => log.replaceAll("\n", "\nstep done, residual small\n"),
  "wrapping at column 80": cutAt(80),
  "wrapping at column 120": cutAt(120),
  "wrapping at spaces": breakAtSpaces(76),
};

/** Logs that were cut or edited by hand have lines that look wrapped, and are not. */
const skips = (form: string, name: string) =>
  (/wrapping|output between/.test(form) && /^(?:field|open)-logs/.test(name)) ||
  name.includes("docker-json") ||
  (/output between/.test(form) && name.endsWith(".xml")) ||
  (/spacing|gh run|logger/.test(form) && name.includes("no-prefix")) ||
  (/wrapping|gh run|logger/.test(form) && /two-ranks|first-line-untagged/.test(name));

describe.each(Object.entries(FORMS))("a log with %s", (form, save) => {
  test("reads as the plain one does", async () => {
    for (const { name } of LABELLED.filter(({ name }) => !skips(form, name))) {
      expect.soft(await meaningOf(save(fixture(name))), name).toEqual(await meaningOf(fixture(name)));
    }
  });
});

describe("accents in a path", () => {
  const file = "C:\\Users\\José\\café.cu";
  const log = logOf(overrun({ file }));

  test.each(["utf8", "utf16le"] as const)("are read from %s", async (encoding) => {
    const { bugs, notes } = await read(Buffer.from(`\ufeff${log}`, encoding));
    expect([bugs[0].location.file, notes]).toEqual([file, []]);
  });

  test.each(["latin1", "utf16le"] as const)("in unmarked %s leave the finding, and a note", async (encoding) => {
    const { bugs, notes, codes } = await read(Buffer.from(log, encoding));
    expect(bugs.map(({ location }) => location.file)).toEqual([file.replaceAll("é", "\ufffd")]);
    expect([notes, codes]).toEqual([[expect.stringContaining("Save the log as UTF-8")], []]);
  });

  test("are no cause for a note when only the program's own output is not UTF-8", async () => {
    expect((await read(Buffer.from(`café\n${logOf(overrun())}`, "latin1"))).notes).toEqual([]);
  });
});

test("a gzip file that is cut short gives what it has, and is not complete", async () => {
  const packed = gzipSync(recording("memcheck-flood.log"));
  const { outcome, codes } = await read(packed.subarray(0, packed.length - 100));
  expect(outcome).toBe("findings");
  expect(codes).toContain("cut-short");
});

test("where the chunks of a stream end makes no difference", async () => {
  const log = `é✓\n${recording("memcheck-overrun.log").replaceAll("faults", "défaut✓")}`.replaceAll("\n", "\r\n");
  const { reports } = await read(log);
  const forms = [Buffer.from(log), Buffer.from(`\ufeff${log}`, "utf16le"), gzipSync(log)];
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...forms), fc.integer({ min: 1, max: 40 }), async (bytes, size) => {
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
        bytes.subarray(i * size, (i + 1) * size),
      );
      expect((await read(chunks)).reports).toEqual(reports);
    }),
    { seed: 1, numRuns: 60 },
  );
});

function interleave(streams: string[][], picks: number[]) {
  const left = streams.map((lines) => [...lines]);
  const merged = [];
  for (let i = 0; left.some((lines) => lines.length); i++) {
    const live = left.filter((lines) => lines.length);
    merged.push(live[picks[i % picks.length] % live.length].shift());
  }
  return merged.join("\n");
}

const picks = fc.array(fc.nat(5), { minLength: 1, maxLength: 40 });

test("tagged ranks may interleave line by line", async () => {
  const names = ["memcheck-overrun.log", "racecheck-hazards.log", "tsan-fiber-addr2line.log"];
  const ranks = names.map((name, rank) =>
    recording(name)
      .split("\n")
      .map((line) => `[1,${rank}]<stderr>:${line}`),
  );
  const apart = (await Promise.all(names.map((name) => meaningOf(recording(name))))).flatMap(
    ({ findings }) => findings,
  );
  await fc.assert(
    fc.asyncProperty(picks, async (order) => {
      expect((await meaningOf(interleave(ranks, order))).findings.sort()).toEqual(apart.sort());
    }),
    { seed: 2, numRuns: 50 },
  );
});

test("untagged ranks of one program may interleave line by line", async () => {
  const rank = recording("memcheck-overrun.log").trimEnd().split("\n");
  const [[fingerprint, at]] = (await meaningOf(recording("memcheck-overrun.log"))).findings;
  await fc.assert(
    fc.asyncProperty(picks, async (order) => {
      const { findings } = await meaningOf(interleave([rank, rank], order));
      expect(findings.map((finding) => finding.slice(0, 3))).toEqual([[fingerprint, at, 6]]);
    }),
    { seed: 3, numRuns: 200 },
  );
});

test("a report may start on a line that the program left open", async () => {
  const { bugs } = await read(`Solving... ${marked(overrun())}`);
  expect(bugs.map(({ title }) => title)).toEqual(["Out-of-bounds global write in step"]);
});
