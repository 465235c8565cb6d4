import { remembering } from "../base/remember";
import type { Snippet } from "../schema/report";

/** How many lines of source are kept on either side of a frame's. */
export const LINES_AROUND = 6;

const LONGEST_TEXT = 160;

/** Reformatting a line or commenting on it does not make it another line. */
export const essenceOf: (line: string) => string = remembering((line) => {
  const code = line.slice(0, LONGEST_TEXT * 4).replace(/\/\/.*|\s#\s.*/, "");
  return code.replace(/\s+/g, "").slice(0, LONGEST_TEXT);
});

/** Finds the snippet that shows a line of a file, as the frames name that file. */
export type SnippetIndex = (file: string | null, line: number | null) => Snippet | undefined;

export function indexSnippets(snippets: readonly Snippet[]): SnippetIndex {
  const files = new Map<string, Map<number, Snippet>>();
  for (const snippet of snippets) {
    const byLine = files.get(snippet.file) ?? new Map<number, Snippet>();
    files.set(snippet.file, byLine);
    for (let line = snippet.firstLine; line < snippet.firstLine + snippet.lines.length; line++) {
      // Where snippets overlap, the one that has the line nearest its middle shows it best.
      const other = byLine.get(line);
      if (!other || marginOf(snippet, line) > marginOf(other, line)) byLine.set(line, snippet);
    }
  }
  return (file, line) => (file === null || line === null ? undefined : files.get(file)?.get(line));
}

const marginOf = ({ firstLine, lines }: Snippet, line: number): number =>
  Math.min(line - firstLine, firstLine + lines.length - 1 - line);
