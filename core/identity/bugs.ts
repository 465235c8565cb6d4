import { titleOf } from "./describe";
import { joined } from "../base/group";
import type { Frame, Report, Site, Snippet } from "../schema/report";
import type { Location } from "../schema/upload";
import { indexSnippets, type SnippetIndex } from "./snippets";
import { anchorOf, type Anchor, lineOrOffset } from "./anchor";
import { endsOf, fingerprintOf } from "./fingerprint";
import { partsOf } from "./folders";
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
  return { file: snippetAt(frame.file, frame.line)?.path ?? frame.path ?? frame.file, line: frame.line };
}

function pathOf({ file, line, path }: Frame, snippetAt: SnippetIndex): string {
  return snippetAt(file, line)?.path ?? path ?? partsOf(file ?? "").join("/");
}

/** Joins one run's sites into bugs: those with one fingerprint and the same lines. */
export function groupSites(sites: readonly Site[], snippets: readonly Snippet[] | SnippetIndex = []): Bug[] {
  const snippetAt = typeof snippets === "function" ? snippets : indexSnippets(snippets);
  const bugs = new Map<string, Bug>();
  for (const site of sites) {
    const { report } = site;
    const ends = endsOf(report);
    const fingerprint = fingerprintOf(report, ends);
    const lines = joined(ends.map(({ marks }) => marks)).map((frame) => [
      pathOf(frame, snippetAt),
      lineOrOffset(frame),
    ]);
    const key = fingerprint + JSON.stringify(lines);
    let bug = bugs.get(key);
    if (!bug) {
      const anchor = anchorOf(report, ends, snippetAt, fingerprint);
      const location = locationOf(report, snippetAt);
      bug = { fingerprint, anchor, sites: [], report, count: 0, title: titleOf(report), location };
      bugs.set(key, bug);
    }
    bug.sites.push(site);
    bug.count += site.count;
  }
  return [...bugs.values()];
}
