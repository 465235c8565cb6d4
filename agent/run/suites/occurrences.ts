// Finds each report again in the file that it was read from, to learn when it was written.
import { readFile } from "node:fs/promises";
import { isStickyError } from "@/core/identity/consequences";
import { pairsOf } from "@/core/identity/pairs";
import { siteKeyOf } from "@/core/identity/site";
import { VARYING } from "@/core/readers/compute-sanitizer/text-blocks";
import { readLog } from "@/core/readers/read-log";
import type { Report, Site } from "@/core/schema/report";
import { bodiesOn } from "@/core/suites/on-stack";
import { GUEST_TOOLS, type Tool } from "@/core/schema/vocabulary";
import { decodeRecords } from "../cusan/records";
import type { Watch, Window } from "./watch";

/** Reports of one site that came at one time, from one test function. */
export interface Occurrence extends Window {
  site: Site;
  key: string;
  /** `bodiesOn` */
  bodies: string[];
  /** Whether the program wrote it itself, as it happened. compute-sanitizer's come later, from another process. */
  isPrompt: boolean;
  /** Whether it is the last of its file before the tool fell silent: at the print limit, or with the context lost. */
  isLast: boolean;
}

const GUESTS: ReadonlySet<Tool> = new Set(GUEST_TOOLS);
const ALWAYS: Window = { from: 0, to: Infinity };

type Found = (report: Report, offset: number) => void;

async function scanRecords(bytes: Buffer, found: Found): Promise<void> {
  for (let start = 0, end; start < bytes.length; start = end + 1) {
    end = bytes.indexOf("\n", start);
    if (end < 0) return;
    const { reports } = await decodeRecords("", [bytes.subarray(start, end + 1)]);
    for (const report of reports) found(report, start);
  }
}

/** The tool's own log may hold thousands of repeats, each of which begins as the first of its like does. */
async function scanText(bytes: Buffer, found: Found, isToolsOwn: boolean): Promise<void> {
  let cursor = 0;
  const onReport = (report: Report): void => {
    const [headline = ""] = report.raw.split("\n", 1);
    const at = bytes.indexOf(isToolsOwn ? (headline.split(VARYING, 1)[0] ?? "") : headline, cursor);
    if (at >= 0) cursor = at + 1;
    found(report, at < 0 ? Infinity : at);
  };
  await readLog([bytes], { onReport, takesRepeats: isToolsOwn, ignoresTests: true });
}

/** In the order of each file. A site that is in none of them, as one from the XML, may have come at any time. */
export async function occurrencesOf(sites: Site[], watch: Watch): Promise<Occurrence[]> {
  const byKey = new Map(sites.map((site) => [siteKeyOf(site.report), site]));
  const all = new Map<string, Occurrence>();
  const add = (key: string, report: Report, { from, to }: Window, isPrompt: boolean): Occurrence | undefined => {
    const [site, bodies] = [byKey.get(key), bodiesOn(report)];
    const id = JSON.stringify([key, from, to, bodies]);
    if (site && !all.has(id)) all.set(id, { site, key, from, to, bodies, isPrompt, isLast: false });
    return all.get(id);
  };
  // The program's output is long, and holds only the guests' reports, unless a script has sent the tool's there.
  const isInOutput = sites.some(({ report }) => GUESTS.has(report.tool)) || watch.logFiles.length === 0;
  for (const file of sites.length > 0 ? [...(isInOutput ? watch.outputFiles : []), ...watch.logFiles] : []) {
    const isRecords = file.endsWith(".jsonl");
    let last: Occurrence | undefined;
    let isLost = false;
    let before: { report: Report; window: Window } | undefined;
    const found: Found = (report, offset) => {
      const isPrompt = isRecords || report.tool === "asan" || report.tool === "ubsan";
      const window = watch.windowAt(file, offset) ?? ALWAYS;
      if (report === before?.report && window === before.window) return;
      before = { report, window };
      for (const pair of pairsOf(report)) {
        // Each later call repeats a sticky error, and its test is none the worse.
        const isEcho = isLost && isStickyError(report);
        const occurrence = isEcho ? undefined : add(siteKeyOf(pair), report, window, isPrompt);
        if (occurrence && !(isLost && last)) last = occurrence;
      }
      isLost ||= isStickyError(report);
    };
    const bytes = await readFile(file);
    await (isRecords ? scanRecords(bytes, found) : scanText(bytes, found, !watch.outputFiles.includes(file)));
    if (last) last.isLast = true;
  }
  const placed = new Set([...all.values()].map(({ key }) => key));
  for (const [key, { report }] of byKey) if (!placed.has(key)) add(key, report, ALWAYS, false);
  return [...all.values()];
}
