import { joined } from "../base/group";
import { isRace } from "../schema/kinds";
import type { Frame, Report } from "../schema/report";
import { essenceOf, type SnippetIndex } from "./snippets";
import { baseName } from "../base/symbols";
import { digest } from "./digest";
import { type End, nameOf, sortOf } from "./fingerprint";
import { apparentLibraryOf, framesOf, hasLine } from "./frames";

/** What the findings that a bug may be are looked up by. Each key outlasts a change that the others do not. */
export type Keys = {
  fingerprint: string;
  /** Outlasts a change in whose code the frames are taken to be, as between a pasted log and an agent's run. */
  trace: string;
  /** Outlasts the renaming of a file or a function. Null without source. */
  excerpt: string | null;
};

/** One form of a log prints these libraries' frames, and another leaves them out. */
const UNSTEADY: readonly string[] = ["CUDA", "sanitizer", "system"];

function isSteady(frame: Frame): boolean {
  const library = apparentLibraryOf(frame);
  return library === null || frame.owner === "user" || (hasLine(frame) && !UNSTEADY.includes(library));
}

/** All of a report's frames, whoever's they are. */
export function traceOf(report: Report): { key: string; lines: number[] } {
  const ends = (isRace(report.kind) ? [0, 1] : [0]).map((access) => {
    const frames = [...framesOf(report, "device", access), ...framesOf(report, "host", access).filter(isSteady)];
    return { names: frames.map(nameOf).join("\n"), lines: frames.map(({ line }) => line ?? 0) };
  });
  ends.sort((a, b) => (a.names === b.names ? (a.lines[0] ?? 0) - (b.lines[0] ?? 0) : a.names < b.names ? -1 : 1));
  const key = digest([...sortOf(report), ends.map(({ names }) => names)]);
  return { key, lines: joined(ends.map(({ lines }) => lines)) };
}

/** The text of a bug's lines, less the names of its own functions, which those lines may define or call. */
export function excerptOf(report: Report, ends: End[], snippetAt: SnippetIndex): string | null {
  const marks = joined(ends.map((end) => end.marks));
  if (marks.length === 0 || marks.some(({ file, line }) => !snippetAt(file, line))) return null;
  const functions = new Set(marks.map((frame) => baseName(frame.function ?? "")));
  const own = new Set(marks.map(nameOf));
  const texts = ends.map(({ names, marks }) => {
    const lines = marks.map(({ file, line }) => {
      const snippet = snippetAt(file, line)!;
      const text = snippet.lines[line! - snippet.firstLine] ?? "";
      return essenceOf(text.replace(/\w+/g, (word) => (functions.has(word) ? "$" : word)));
    });
    return JSON.stringify([lines, names.filter((name) => !own.has(name))]);
  });
  return digest([...sortOf(report), texts.sort()]);
}
