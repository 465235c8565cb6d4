import { extname } from "node:path";
import { endsOf } from "@/core/identity/fingerprint";
import type { Site, Snippet } from "@/core/schema/report";
import { indexSnippets } from "@/core/identity/snippets";
import type { SourceTree } from "./source-tree";

const CUDA = [".cu", ".cuh"];

/**
 * Notes how often each bug's lines occur in the checkout's files of their sort. The board takes the same lines under
 * another name for a renamed bug, and needs this to tell a copy of one from it.
 */
export function countCopies(sites: Site[], snippets: Snippet[], tree: SourceTree): void {
  const snippetAt = indexSnippets(snippets);
  const marks = sites.flatMap(({ report }) => endsOf(report).flatMap((end) => end.marks));
  const lines = marks.flatMap(({ file, line }) => {
    const snippet = snippetAt(file, line);
    return snippet && line ? { snippet, line, text: snippet.lines[line - snippet.firstLine]!.trim() } : [];
  });
  const paths = lines.map(({ snippet }) => snippet.path);
  const extensions = new Set(paths.flatMap((path) => (CUDA.includes(extname(path)) ? CUDA : extname(path))));
  const counts = new Map(lines.map(({ text }) => [text, 0]));
  for (const path of new Set([...paths, ...tree.paths().filter((other) => extensions.has(extname(other)))])) {
    for (const line of tree.linesOf(path)) {
      const count = counts.get(line.trim());
      if (count !== undefined) counts.set(line.trim(), count + 1);
    }
  }
  for (const { snippet, line, text } of lines) {
    const count = counts.get(text) ?? 0;
    if (count > 1) (snippet.copies ??= {})[line] = count;
  }
}
