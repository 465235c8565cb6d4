// Reads what native/runtime/report/records.cpp writes: a file a process, a JSON record a line.
import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { checkKept, checkPairs, PastLimit } from "@/core/base/limits";
import { reportSchema, type Report } from "@/core/schema/report";
import type { Reason } from "@/core/schema/upload";
import { decodeLog, DamagedLog, type Bytes } from "@/core/text/decode";
import { parseJson } from "@/core/base/json";
import { LineGatherer } from "@/core/text/lines";
import { REASON_CODES } from "@/core/schema/vocabulary";

/** Fields and record types may be added within a version. */
export const RECORDS_VERSION = 1;

/** Of 64 bits in the runtime, so that no sum of them overflows. */
const counterSchema = z
  .number()
  .min(-(2 ** 64))
  .max(2 ** 64);

const recordSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("start"), version: z.number(), origin: z.string(), program: z.string() }),
  z.object({ type: z.literal("report"), report: reportSchema }),
  z.object({ type: z.literal("note"), text: z.string() }),
  z.object({ type: z.literal("gap"), code: z.enum(REASON_CODES).catch("tool-failed"), message: z.string() }),
  z.object({ type: z.literal("setting"), name: z.string(), value: z.string() }),
  z.object({ type: z.literal("end"), crashed: z.boolean(), counters: z.record(z.string(), counterSchema) }),
]);
const anyRecordSchema = z.object({ type: z.string() });
const KNOWN_TYPES = new Set<string>(recordSchema.options.map((option) => option.shape.type.value));

export interface ProcessRecords {
  /** Such as "solver (rank 1)". */
  name: string;
  /** Null if the file does not begin as it should. */
  version: number | null;
  ending: "finished" | "crashed" | "unknown";
  unreadableLines: number;
  reports: Report[];
  notes: string[];
  /** What the process left unchecked, such that it cannot count as clean. */
  gaps: Reason[];
  settings: Record<string, string>;
  counters: Record<string, number>;
}

/** Every process that wrote to `folder`. Never throws on a file's content. */
export async function readRecords(folder: string): Promise<ProcessRecords[]> {
  const processes = [];
  for (const name of (await readdir(folder)).sort()) {
    if (name.endsWith(".jsonl")) processes.push(await decodeRecords(name, createReadStream(join(folder, name))));
  }
  return processes;
}

/** One process's records. Throws only what its source throws. */
export async function decodeRecords(name: string, source: Bytes): Promise<ProcessRecords> {
  const records: ProcessRecords = {
    name,
    version: null,
    ending: "unknown",
    unreadableLines: 0,
    reports: [],
    notes: [],
    gaps: [],
    settings: {},
    counters: {},
  };
  const kept = { reports: 0, chars: 0 };
  const readLine = (line: string): void => {
    const record = recordIn(line);
    if (record === "unreadable") records.unreadableLines++;
    if (typeof record === "string") return;
    if (record.type === "report") checkPairs(record.report);
    kept.reports += Number(record.type === "report");
    kept.chars += line.length;
    checkKept(kept);
    apply(record, records);
  };
  const gatherer = new LineGatherer({
    lines: (text) => text.split("\n").forEach(readLine),
    skipped: () => records.unreadableLines++,
  });
  try {
    for await (const text of decodeLog(source)) gatherer.write(text);
    gatherer.end();
  } catch (error) {
    if (!(error instanceof PastLimit || error instanceof DamagedLog)) throw error;
    records.gaps.push({
      code: "cut-short",
      message: `The file of ${records.name} was not read to its end: ${error.message}.`,
    });
  }
  return records;
}

function recordIn(line: string): z.infer<typeof recordSchema> | "unreadable" | "of a later type" {
  const json = line.startsWith("{") ? parseJson(line) : undefined;
  if (json === undefined) return "unreadable";
  return recordSchema.safeParse(json).data ?? (isOfLaterType(json) ? "of a later type" : "unreadable");
}

function apply(record: z.infer<typeof recordSchema>, records: ProcessRecords): void {
  switch (record.type) {
    case "start":
      records.name = `${record.program} (${record.origin})`;
      records.version = record.version;
      break;
    case "report":
      records.reports.push(record.report);
      break;
    case "note":
      records.notes.push(record.text);
      break;
    case "gap":
      records.gaps.push({ code: record.code, message: record.message });
      break;
    case "setting":
      records.settings[record.name] = record.value;
      break;
    case "end":
      records.ending = record.crashed ? "crashed" : "finished";
      records.counters = record.counters;
  }
}

function isOfLaterType(json: unknown): boolean {
  const record = anyRecordSchema.safeParse(json);
  return record.success && !KNOWN_TYPES.has(record.data.type);
}
