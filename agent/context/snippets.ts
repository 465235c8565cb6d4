import { groupBy } from "@/core/base/group";
import { isLibraryFrame } from "@/core/identity/frames";
import type { Frame, Snippet } from "@/core/schema/report";
import { LINES_AROUND } from "@/core/identity/snippets";
import { baseName } from "@/core/base/symbols";
import type { SourceFile, SourceTree } from "./source-tree";

const MAX_LINE_LENGTH = 1000;

/** The lines around each of the user's own frames, overlapping stretches joined. */
export function snippetsAround(frames: Frame[], tree: SourceTree): Snippet[] {
  const own = frames.filter((frame) => frame.file && frame.line && !isLibraryFrame(frame));
  return [...groupBy(own, ({ file }) => file!)].flatMap(([file, inFile]) => {
    const source = tree.find(file);
    if (!source || (source.doubtful && !mentionsFunctions(source, inFile))) return [];
    const lines = inFile.flatMap(({ line }) => (line && line <= source.lines.length ? line : []));
    return stretchesAround(lines).map(({ first, last }) => ({
      file,
      path: source.path,
      firstLine: first,
      lines: source.lines.slice(first - 1, last).map((line) => line.slice(0, MAX_LINE_LENGTH)),
    }));
  });
}

/** Tells a moved file from another project's file of the same name. */
export function mentionsFunctions(source: SourceFile, frames: Frame[]): boolean {
  const names = new Set(frames.flatMap((frame) => /\w+$/.exec(baseName(frame.function ?? "")) ?? []));
  return names.size > 0 && [...names].every((name) => source.lines.some((line) => line.includes(name)));
}

function stretchesAround(lines: number[]): { first: number; last: number }[] {
  const stretches: { first: number; last: number }[] = [];
  for (const line of lines.toSorted((a, b) => a - b)) {
    const previous = stretches.at(-1);
    if (previous && line - LINES_AROUND <= previous.last + 1) previous.last = line + LINES_AROUND;
    else stretches.push({ first: Math.max(1, line - LINES_AROUND), last: line + LINES_AROUND });
  }
  return stretches;
}
