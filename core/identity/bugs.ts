import { titleOf } from "../describe";
import { joined } from "../group";
import type { Report, Site, Snippet } from "../schema/report";
import type { Location } from "../schema/upload";
import { indexSnippets, type SnippetIndex } from "../snippets";
import { anchorOf, type Anchor } from "./anchor";
import { endsOf, fingerprintOf } from "./fingerprint";
import { hasLine, locationFrame } from "./frames";

/** A finding as one run sees it. */
export interface Bug {
  fingerprint: string;
  anchor: Anchor;
  sites: Site[];
  /** The first of its reports. */
  report: Report;
  count: number;
  title: string;
  location: Location | null;
}

function locationOf(report: Report, snippetAt: SnippetIndex): Location | null {
  const frame = locationFrame(report);
  if (!frame || !hasLine(frame)) return null;
  return { file: snippetAt(frame.file, frame.line)?.path ?? frame.file, line: frame.line };
}

/** Joins one run's sites into bugs: those with one fingerprint and the same lines. */
export function groupSites(sites: readonly Site[], snippets: readonly Snippet[] | SnippetIndex = []): Bug[] {
  const snippetAt = typeof snippets === "function" ? snippets : indexSnippets(snippets);
  const bugs = new Map<string, Bug>();
  for (const site of sites) {
    const { report } = site;
    const ends = endsOf(report);
    const fingerprint = fingerprintOf(report, ends);
    const anchor = anchorOf(report, ends, snippetAt);
    const lines = joined(anchor.ends).map(({ file, line, source }) => [source?.path ?? normalizePath(file), line]);
    const key = fingerprint + JSON.stringify(lines);
    let bug = bugs.get(key);
    if (!bug) {
      const location = locationOf(report, snippetAt);
      bug = { fingerprint, anchor, sites: [], report, count: 0, title: titleOf(report), location };
      bugs.set(key, bug);
    }
    bug.sites.push(site);
    bug.count += site.count;
  }
  return [...bugs.values()];
}

/** One header is `src/../include/a.h` to one translation unit and `include/a.h` to another. */
function normalizePath(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[\\/]/)) {
    if (part === "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return parts.join("/");
}
