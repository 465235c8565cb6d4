import { joined } from "../group";
import { remembering } from "../remember";
import type { Frame, Report } from "../schema/report";
import type { SnippetIndex } from "../snippets";
import { baseName, fileName } from "../symbols";
import type { End } from "./fingerprint";
import { hasLine, isLibraryFrame } from "./frames";

/** A line that a bug is tied to. */
export type Point = {
  /** The file as the log names it. */
  file: string;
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
  };
};

/** Where in its functions a bug lies: what tells it from others with its fingerprint. Plain JSON, stored as it is. */
export type Anchor = {
  ends: Point[][];
  /** The user's other frames in the same files, such as the launch. They show how an edit moved the lines. */
  landmarks: { function: string; file: string; line: number }[];
};

const SURROUNDING_LINES = 6;
const LONGEST_TEXT = 160;
const MOST_LANDMARKS = 4;

/** Reformatting a line or commenting on it does not make it another line. */
const essenceOf = remembering((line) => {
  const code = line.slice(0, LONGEST_TEXT * 4).replace(/\/\/.*|\s#\s.*/, "");
  return code.replace(/\s+/g, "").slice(0, LONGEST_TEXT);
});

function pointOf(frame: Frame, snippetAt: SnippetIndex): Point {
  const offset = frame.function === null ? Number(frame.pc ?? 0) : 0;
  const point = { file: frame.file ?? "", line: frame.line ?? offset };
  const snippet = snippetAt(frame.file, frame.line);
  if (!snippet) return point;
  const index = point.line - snippet.firstLine;
  const first = Math.max(0, index - SURROUNDING_LINES);
  const lines = snippet.lines.slice(first, index + SURROUNDING_LINES + 1).map(essenceOf);
  return { ...point, source: { path: snippet.path, lines, at: index - first } };
}

export function anchorOf(report: Report, ends: End[], snippetAt: SnippetIndex): Anchor {
  const marks = ends.map((end) => end.marks);
  const marked = new Set(joined(marks));
  const files = new Set([...marked].map((frame) => frame.file));
  const landmarks = joined(report.stacks.map((stack) => stack.frames))
    .filter(hasLine)
    .filter((frame) => files.has(frame.file) && !marked.has(frame) && !isLibraryFrame(frame))
    .slice(0, MOST_LANDMARKS)
    .map((frame) => ({ function: baseName(frame.function ?? ""), file: fileName(frame.file), line: frame.line }));
  return { ends: marks.map((frames) => frames.map((frame) => pointOf(frame, snippetAt))), landmarks };
}
