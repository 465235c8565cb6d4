import { isRace } from "../schema/kinds";
import { remembering } from "../base/remember";
import type { Frame, Report } from "../schema/report";
import { baseName, fileName } from "../base/symbols";
import { callersOf } from "./callers";
import { digest } from "./digest";
import { callFramesOf, framesOf, hasLine, isLibraryFrame } from "./frames";

/** Stored with each finding. Any change to what this file hashes needs a new version, and a regrouping. */
export const FINGERPRINT_VERSION = 2;

/** Not the version: forges know an alert by its fingerprint, which must last for as long as its frames do. */
const SALT = 1;

/** One end of a report, reduced to the frames that say which bug it is. */
export interface End {
  /** What the fingerprint holds of those frames. */
  names: string[];
  /** Those of them whose lines tell two bugs of one function apart. */
  marks: Frame[];
}

/** Temporary files and JIT caches get a new name with each build. */
export const stableFileName: (path: string) => string = remembering((path) =>
  fileName(path).replace(/^tmpxft_[\w-]{17,20}_|[0-9a-z]{32,}/g, ""),
);

export function nameOf(frame: Frame): string {
  if (frame.function === null && frame.file === null) return `in ${stableFileName(frame.module ?? "")}`;
  return `${baseName(frame.function ?? "")} in ${stableFileName(frame.file ?? "")}`;
}

/** Older tools print the faulting function again as the first device frame. */
function withoutEchoes(frames: Frame[]): Frame[] {
  return frames.filter((frame, i) => {
    const inner = frames[i - 1];
    if (!inner || baseName(inner.function ?? "") !== baseName(frame.function ?? "")) return true;
    return frame.line !== null && frame.line !== inner.line;
  });
}

function endOf(report: Report, access: number): End {
  const device = withoutEchoes(framesOf(report, "device", access));
  const own = device.filter((frame) => !isLibraryFrame(frame));
  // Racecheck's analysis reports name no callers, and must agree with its hazard reports, which may.
  if (report.kind === "shared-race" && own[0] && own[0] === device[0]) {
    return { names: [nameOf(own[0])], marks: [own[0]] };
  }
  // Of a library only its entry counts: its insides change with its version, and one bad argument faults all over them.
  const chain = device.filter(
    (frame, i) => !isLibraryFrame(frame) || !device[i + 1] || !isLibraryFrame(device[i + 1]!),
  );
  // A race between streams lies in the calls that queued the work, however much a detector can see of the kernels.
  const isOfCalls = report.kind === "host-race";
  if (own.length > 0 && !isOfCalls) return { names: chain.map(nameOf), marks: own };

  const host = callFramesOf(report, access);
  const callers = callersOf(report, host);
  if (callers.length > 0) return { names: [...(isOfCalls ? [] : chain), ...callers].map(nameOf), marks: callers };
  if (own.length > 0) return { names: chain.map(nameOf), marks: own };
  const innermost = [...device, ...host].find(hasLine) ?? device[0] ?? host[0];
  return innermost ? { names: [innermost, ...chain].map(nameOf), marks: [innermost] } : { names: [], marks: [] };
}

/** A report's ends in an order that does not depend on which the tool saw first: A–B and B–A are one bug. */
export function endsOf(report: Report): End[] {
  const twoEnded = isRace(report.kind) || report.kind === "lock-order";
  const order = (end: End): string => JSON.stringify([end.names, end.marks.map((mark) => `${mark.line}`.padStart(10))]);
  const ends = twoEnded ? [endOf(report, 0), endOf(report, 1)] : [endOf(report, 0)];
  return ends.sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

/** What sets a report apart within its kind. */
export function variantOf(report: Report): unknown[] {
  if (report.api) return [report.api.code ?? report.detail, report.api.call];
  // `x += 1` races as a read and as a write, and is one bug; `a[i] = b[i]` can overrun both arrays, and is two.
  const [access] = isRace(report.kind) ? [] : report.accesses;
  return [report.detail?.toLowerCase(), access?.direction, access?.space];
}

/** All that a fingerprint holds beside the frames. */
export function sortOf(report: Report): unknown[] {
  // Which threads are first to meet on a line is chance: lanes of one warp in this run, two blocks in the next.
  return [report.kind === "intra-warp-race" ? "kernel-race" : report.kind, variantOf(report)];
}

/** What the reports of one bug share across builds. Bugs of one function share it too: anchors tell those apart. */
export function fingerprintOf(report: Report, ends = endsOf(report)): string {
  return digest([SALT, ...sortOf(report), ends.map((end) => end.names)]);
}
