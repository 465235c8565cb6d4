import { joined } from "../base/group";
import type { Frame, Report } from "../schema/report";
import { essenceOf, type SnippetIndex } from "./snippets";
import { baseName, fileName } from "../base/symbols";
import { type End, fingerprintOf, stableFileName } from "./fingerprint";
import { hasLine, isLibraryFrame } from "./frames";
import { type Keys, traceOf, excerptOf } from "./keys";

/** A line that a bug is tied to. */
export type Point = {
  /** The file as the log names it. Only its name, where its folder changes from build to build. */
  file: string;
  /** Relative to the checkout, from an agent that had one but sent no source. */
  path?: string;
  /** For a frame with neither name nor line, its offset in the binary; 0 for a function without lines. */
  line: number;
  /** Present when the agent had the source. */
  source?: {
    /** Relative to the checkout. */
    path: string;
    /** The lines around this one, without white space or trailing comments. */
    lines: string[];
    /** Which of them this one is. */
    at: number;
    /** How many lines of the checkout read like this one, if more than one. */
    copies?: number;
  };
};

/** Where in its functions a bug lies: what tells it from others with its fingerprint. Plain JSON, stored as it is. */
export type Anchor = {
  keys: Keys;
  /** The lines of the frames that `keys.trace` names. */
  traceLines: number[];
  ends: Point[][];
  /** The user's other frames in the same files, such as the launch. They show how an edit moved the lines. */
  landmarks: { function: string; file: string; line: number }[];
};

const SURROUNDING_LINES = 6;
const MOST_LANDMARKS = 4;

export const lineOrOffset = (frame: Frame): number =>
  frame.line ?? (frame.function === null ? Number(frame.pc ?? 0) : 0);

/** A library's folder names its version, and a cache's its content. */
function fileOf(frame: Frame): string {
  const file = frame.file ?? "";
  const name = stableFileName(file);
  return isLibraryFrame(frame) || name !== fileName(file) ? name : file;
}

function pointOf(frame: Frame, snippetAt: SnippetIndex): Point {
  const point = { file: fileOf(frame), path: frame.path, line: lineOrOffset(frame) };
  const snippet = snippetAt(frame.file, frame.line);
  if (!snippet) return point;
  const index = point.line - snippet.firstLine;
  const first = Math.max(0, index - SURROUNDING_LINES);
  const lines = snippet.lines.slice(first, index + SURROUNDING_LINES + 1).map(essenceOf);
  return { ...point, source: { path: snippet.path, lines, at: index - first, copies: snippet.copies?.[point.line] } };
}

export function anchorOf(
  report: Report,
  ends: End[],
  snippetAt: SnippetIndex,
  fingerprint = fingerprintOf(report, ends),
): Anchor {
  const marks = ends.map((end) => end.marks);
  const marked = new Set(joined(marks));
  const files = new Set([...marked].map((frame) => frame.file));
  const landmarks = joined(report.stacks.map((stack) => stack.frames))
    .filter(hasLine)
    .filter((frame) => files.has(frame.file) && !marked.has(frame) && !isLibraryFrame(frame))
    .slice(0, MOST_LANDMARKS)
    .map((frame) => ({ function: baseName(frame.function ?? ""), file: fileName(frame.file), line: frame.line }));
  const trace = traceOf(report);
  return {
    keys: { fingerprint, trace: trace.key, excerpt: excerptOf(report, ends, snippetAt) },
    traceLines: trace.lines,
    ends: marks.map((frames) => frames.map((frame) => pointOf(frame, snippetAt))),
    landmarks,
  };
}
