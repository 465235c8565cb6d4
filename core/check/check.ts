// What some runs of one commit come to. A pull request's comment and status, and a job's summary, are told from it.
import { type CheckName, isOwed, type Missing } from "../evidence/commit";
import { type Result, resultOf } from "../evidence/result";
import type { Location, Reason } from "../schema/upload";
import { formatNumber, plural } from "../base/words";
import { DISMISSALS, type Review, type Status } from "../schema/vocabulary";

export const GROUPS = ["new", "fixed", "known", "dismissed"] as const;
export type Group = (typeof GROUPS)[number];

/** The most rows that a table shows. The board has the rest. */
export const MAX_ROWS = 50;

export interface CheckFinding {
  title: string;
  location: Location | null;
  url?: string;
  sourceUrl?: string;
  tests?: string[];
  /** A word on its standing, such as "regressed" or "intended". */
  remark?: string;
}

/** A run that is not complete. */
export interface CheckRun {
  target: string;
  tool: string | null;
  reasons: Reason[];
  /** `isAccountedFor`: such a run is told, but fails nothing. */
  accountedFor: boolean;
  url?: string;
}

export interface Check {
  /** What was checked, in Markdown. */
  scope: string;
  /** `shown` holds the first `MAX_ROWS` at least. */
  findings: Record<Group, { total: number; shown: CheckFinding[] }>;
  incomplete: CheckRun[];
  missing: Missing[];
  /** The checks that the commit has had, and those that it lacks. A job's own summary has neither. */
  had?: CheckName[];
  lacking?: CheckName[];
  /** Why a job's result will not reach the board. */
  lost?: string;
  /** Where the whole of it is. */
  url?: string;
}

export function stateOf(check: Check): Result {
  const accountedFor = !check.lost && check.incomplete.every((run) => run.accountedFor);
  return resultOf({ gating: check.findings.new.total > 0, accountedFor }, isOwed(check));
}

const RETURNS: readonly Status[] = ["fixed", "regressed"];

/** Where a finding that a run saw belongs. One that neither gates nor is dismissed is open on the default branch. */
export function standingOf(finding: { gates: boolean; review: Review; status: Status; suppressed?: boolean }): {
  group: Group;
  remark?: string;
} {
  if (finding.gates) return { group: "new", remark: RETURNS.includes(finding.status) ? "was fixed before" : undefined };
  if (DISMISSALS.includes(finding.review)) return { group: "dismissed", remark: finding.review };
  return finding.suppressed ? { group: "dismissed", remark: "suppressed" } : { group: "known" };
}

/** One short line of plain text with no word of the user's, such as "1 new finding, 2 known, 1 shard missing". */
export function headlineOf(check: Check): string {
  const { findings, incomplete, missing, had, lacking = [] } = check;
  const absent = (ranks: boolean): number =>
    missing.reduce((sum, { indexes, ranksOf }) => sum + (Boolean(ranksOf) === ranks ? indexes.length : 0), 0);
  const owed = {
    shard: absent(false),
    rank: absent(true),
    "required check": lacking.filter(({ required }) => required).length,
  };
  const others = GROUPS.filter((group) => group !== "new" && findings[group].total > 0);
  const lead = findings.new.total > 0 ? plural(findings.new.total, "new finding") : undefined;
  return [
    lead ?? (stateOf(check) === "passed" ? "No new findings" : had?.length === 0 ? "No results" : "Incomplete"),
    ...others.map((group) => `${formatNumber(findings[group].total)} ${group}`),
    ...(incomplete.length > 0 ? [`${plural(incomplete.length, "run")} cut short`] : []),
    ...(check.lost ? ["not uploaded"] : []),
    ...Object.entries(owed).flatMap(([noun, count]) => (count > 0 ? `${plural(count, noun)} missing` : [])),
  ].join(", ");
}
