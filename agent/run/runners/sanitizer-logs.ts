import { createReadStream } from "node:fs";
import { readdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { SiteCollector } from "@/core/identity/site-collector";
import { readLog, type Reading } from "@/core/readers/read-log";
import type { Output } from "@/agent/shared/process/ending";
import { PRINT_LIMIT } from "./sanitizer-flags";

export type Found = Omit<Reading, "tool" | "suite">;

/** Where the tool's text and XML go, under names that no two of its processes share. */
export function logPatterns(scratch: string): { text: string; xml: string } {
  const folder = scratch.replaceAll("%", "%%");
  return { text: join(folder, "text-%p.log"), xml: join(folder, "xml-%p.xml") };
}

export async function filesIn(scratch: string, prefix: string): Promise<string[]> {
  const names = (await readdir(scratch)).filter((name) => name.startsWith(prefix));
  return names.sort().map((name) => join(scratch, name));
}

/** Reads whatever the tool left. Only the text says how a run ended; the XML fills in reports that the text lost. */
export async function readLogs(scratch: string, output: Output): Promise<Found> {
  const text =
    (await readAll(await filesIn(scratch, "text-"))) ??
    // A wrapper script may drop --log-file, and then the tool prints among the program's output.
    (await readAll([output.stdout])) ??
    (await readAll([output.stderr]));
  const xml = !text || mayLackReports(text) ? await readAll(await filesIn(scratch, "xml-")) : null;
  if (text && xml && xml.reportCount > text.reportCount) return { ...text, sites: xml.sites };
  const reasons: Found["reasons"] = [{ code: "no-output", message: "compute-sanitizer wrote no log." }];
  return text ?? xml ?? { reportCount: 0, sites: [], reasons, notes: [] };
}

/** The summary says so, but a tool that was stopped may have printed none. */
export function isFlooded({ reportCount, reasons }: Found, printLimit: number): boolean {
  const isFull = printLimit > 0 && reportCount >= printLimit;
  return reasons.some(({ code, message }) => /not printed/.test(message) || (isFull && code === "cut-short"));
}

function mayLackReports({ reportCount, reasons }: Found): boolean {
  const lost = reasons.some(({ code }) => code === "cut-short" || code === "reports-missing");
  return reportCount === 0 || (lost && reportCount < PRINT_LIMIT);
}

/** Several processes' files as one reading, or null if the tool wrote in none of them. */
async function readAll(files: string[]): Promise<Found | null> {
  const readings: Reading[] = [];
  for (const file of files) readings.push(await readLog(createReadStream(file), { guests: "none" }));
  if (readings.every(({ reasons }) => reasons.some(({ code }) => code === "no-output"))) return null;
  if (readings.length === 1) return readings[0] ?? null;

  const collector = new SiteCollector();
  for (const site of readings.flatMap(({ sites }) => sites)) collector.merge(site);
  const reasons = readings.flatMap((reading) => reading.reasons);
  return {
    reportCount: readings.reduce((sum, { reportCount }) => sum + reportCount, 0),
    sites: collector.sites,
    reasons: [...new Map(reasons.map((reason) => [reason.message, reason])).values()],
    notes: [...new Set(readings.flatMap(({ notes }) => notes))],
  };
}

/** A later launch adds to these. */
const copied = new Set<string>();

/** Puts the text where the user's own --log-file asks for it, filling in the name as the tool would. */
export async function copyLogs(scratch: string, pattern: string): Promise<void> {
  for (const file of await filesIn(scratch, "text-")) {
    const pid = /(\d*)\.log$/.exec(file)?.[1] ?? "";
    const name = pattern.replace(/%(?:p|%|q\{(\w+)\})/g, (code: string, variable?: string) => {
      if (variable) return process.env[variable] ?? "";
      return code === "%p" ? pid : "%";
    });
    const flag = copied.has(resolve(name)) ? "a" : "w";
    copied.add(resolve(name));
    await writeFile(name, createReadStream(file), { flag });
  }
}
