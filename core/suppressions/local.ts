import { firstReviewOf, gates } from "../evidence/known";
import { type Bug, groupSites } from "../identity/bugs";
import { mergeBugs } from "../identity/merge-runs";
import type { Run } from "../schema/upload";
import type { Subject } from "./match";
import { suppressorOf } from "./matcher";
import type { Rule } from "../schema/rule";

export type JudgedBug = Bug & Subject & { suppressedBy: Rule | undefined; gates: boolean };

/** The findings of some runs as they stand with no board: nothing is known or dismissed, and only rules count. */
export function judgeLocally(runs: readonly Pick<Run, "sites" | "snippets">[], rules: readonly Rule[]): JudgedBug[] {
  const bugsByRun = runs.map((run) => groupSites(run.sites, run.snippets));
  const snippets = runs.flatMap((run) => run.snippets);
  const subjectOf = ({ sites }: Bug): Subject => ({ sites, snippets });
  // As on the board, each run's sighting may have a rule of its own.
  const ruleOfSite = new Map(
    bugsByRun.flat().flatMap((bug) => {
      const rule = suppressorOf(rules, subjectOf(bug));
      return bug.sites.map((site) => [site, rule] as const);
    }),
  );
  return mergeBugs(bugsByRun).map((bug) => {
    const found = bug.sites.map((site) => ruleOfSite.get(site));
    const suppressedBy = found.includes(undefined) ? undefined : found[0];
    const standing = { review: firstReviewOf(bug.report.kind), known: false, suppressed: Boolean(suppressedBy) };
    return { ...bug, snippets, suppressedBy, gates: gates(standing) };
  });
}
