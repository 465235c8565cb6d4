import { readFileSync } from "node:fs";
import { join } from "node:path";
import { groupSites } from "@/core/identity/bugs";
import { readLog } from "@/core/readers/read-log";
import { verdictOf } from "@/core/runs/verdict";

const FIXTURES = join(import.meta.dirname, "../fixtures");

export const fixture = (name: string) => readFileSync(join(FIXTURES, name), "utf8");
export const recording = (name: string) => fixture(`recordings/${name}`);

/** Every fixture log, with its model-labelled result. */
export const LABELLED = ["recordings", "field-logs", "open-logs", "guest-logs"].flatMap((folder) =>
  Object.entries(JSON.parse(fixture(`${folder}/expected.json`))).map(([name, expected]) => ({
    name: `${folder}/${name}`,
    expected,
  })),
);

export const place = (frame) => (frame?.file && frame.line ? `${frame.file.split(/[\\/]/).pop()}:${frame.line}` : null);

export async function read(log: string | Uint8Array | Uint8Array[]) {
  const chunks = Array.isArray(log) ? log : [Buffer.from(log)];
  const reports = [];
  const reading = await readLog(chunks, { onReport: (report) => reports.push(report) });
  const codes = reading.reasons.map(({ code }) => code);
  return { ...reading, ...verdictOf(reading), reports, codes, bugs: groupSites(reading.sites) };
}

/** What a log means, without anything that the way it was saved may change. */
export async function meaningOf(log: string | Uint8Array | Uint8Array[]) {
  const { outcome, complete, reportCount, bugs } = await read(log);
  const findings = bugs.map((bug) => [bug.fingerprint, place(bug.location), bug.count, bug.title]);
  return { outcome, complete, reportCount, findings };
}

/** A memcheck report, as compute-sanitizer 2025.3 prints it. */
export function overrun({ kernel = "step", file = "app.cu", line = 10, pc = 0x80, launch = 0, thread = 0 } = {}) {
  return [
    "Invalid __global__ write of size 4 bytes",
    `    at ${kernel}(int *)+0x${pc.toString(16)} in ${file}:${line}`,
    `    by thread (${thread},0,0) in block (0,0,0)`,
    `    Access to 0x7f00${(thread * 4).toString(16)} is out of bounds`,
    ...(launch
      ? [
          "    Saved host backtrace up to driver entry point at kernel launch time",
          `        Host Frame: main in ${file}:${launch} [0x93a8] in app`,
        ]
      : []),
    "",
  ];
}

export function race(write: number, ...reads: number[]) {
  const at = (line: number) => `tile(int *)+0x${(line * 16).toString(16)} in app.cu:${line}`;
  return [
    `Error: Race reported between Write access at ${at(write)}`,
    ...reads.map((line) => `    and Read access at ${at(line)} [4 hazards]`),
    "",
  ];
}

export const marked = (lines: string[]) => lines.map((line) => `========= ${line}\n`).join("");

/** A whole log of these reports. */
export function logOf(...reports: string[][]) {
  return marked(["COMPUTE-SANITIZER", ...reports.flat(), `ERROR SUMMARY: ${reports.length} errors`]);
}
