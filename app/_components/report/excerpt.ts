import type { Frame, Snippet } from "@/core/schema/report";
import type { Run } from "@/core/schema/upload";
import type { SnippetIndex } from "@/core/identity/snippets";

/** The source that came with a report, and the kind of run that brought it. */
export interface Sources {
  snippets: SnippetIndex;
  origin: Run["source"];
}

export interface Excerpt extends Snippet {
  markedLine: number;
}

const CONTEXT_LINES = 5;

/** The lines around a frame, if a snippet holds its line. */
export function excerptOf({ file, line }: Frame, snippets: SnippetIndex): Excerpt | null {
  const snippet = snippets(file, line);
  if (!snippet || line === null) return null;
  const marked = line - snippet.firstLine;
  const start = Math.max(0, marked - CONTEXT_LINES);
  const lines = snippet.lines.slice(start, marked + CONTEXT_LINES + 1);
  return { ...snippet, firstLine: snippet.firstLine + start, lines, markedLine: line };
}
