import { isRace, KINDS } from "../schema/kinds";
import type { Frame, Report } from "../schema/report";
import { digest } from "./digest";
import { endsOf, variantOf } from "./fingerprint";
import { framesOf, hasLine, isLibraryFrame } from "./frames";
import { siteToken } from "./token";

export interface SiteId {
  pc: string;
  kind: number;
  token: string;
}

/** The instruction that made an access. On the host, that is the user's call: a library's PC is every caller's. */
function pcFrame(report: Report, access: number): Frame | undefined {
  const host = framesOf(report, "host", access).filter((frame) => frame.pc !== undefined);
  return framesOf(report, "device", access)[0] ?? host.find((frame) => !isLibraryFrame(frame)) ?? host[0];
}

/** A report's PC, kind and token; null if the log gives no PC. */
export function siteIdOf(report: Report): SiteId | null {
  const pc = pcFrame(report, 0)?.pc;
  if (pc === undefined) return null;
  const kind = KINDS[report.kind].number;
  return { pc, kind, token: `0x${siteToken(BigInt(pc), kind).toString(16)}` };
}

/**
 * The first call from another file, for an end that is told by host frames. Sites are joined before anybody looks at
 * the checkout, which may yet show those frames to be a library's launcher, with a bug at each call of it.
 */
function callerBeyond({ stacks }: Report, marks: Frame[]): Frame[] {
  const outermost = marks.at(-1);
  const frames = outermost && stacks.find(({ role, frames }) => role === "host" && frames.includes(outermost))?.frames;
  const callers = frames?.slice(frames.indexOf(outermost!)) ?? [];
  const caller = callers.find((frame) => hasLine(frame) && frame.file !== outermost?.file && !isLibraryFrame(frame));
  return caller ? [caller] : [];
}

/**
 * Names a site within one build. A token alone is not enough: `+0x80` is in most kernels, two host calls can share
 * 16 bytes, and a race has a second end.
 */
export function siteKeyOf(report: Report): string {
  const kind = KINDS[report.kind].number;
  const tokens = (isRace(report.kind) ? [0, 1] : [0]).map((access) => {
    const frame = pcFrame(report, access);
    const token = frame?.pc === undefined ? null : siteToken(BigInt(frame.pc), kind).toString(16);
    const scope = framesOf(report, "device", access).at(-1)?.function ?? frame?.module;
    return JSON.stringify([token, scope]);
  });
  const lines = endsOf(report).map(({ names, marks }) => [
    names,
    [...marks, ...callerBeyond(report, marks)].map((mark) => [
      mark.file,
      mark.line ?? (mark.function === null ? mark.pc : null),
    ]),
  ]);
  return digest([kind, variantOf(report), tokens.sort(), lines]);
}
