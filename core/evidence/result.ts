// What a job, a pull request or a commit in a merge queue comes to.
import type { Run } from "../schema/upload";
import { endingOf, isAccountedFor } from "./accounted";

export type Result = "failed" | "incomplete" | "waiting" | "passed";

interface Account {
  /** Whether a finding gates. */
  gating: boolean;
  /** Whether every run that speaks for it is accounted for. */
  accountedFor: boolean;
}

/** Green needs everything accounted for. `owed` says that a run may still come: a shard, a rank or a required check. */
export function resultOf(account: Account): Exclude<Result, "waiting">;
export function resultOf(account: Account, owed: boolean): Result;
export function resultOf({ gating, accountedFor }: Account, owed = false): Result {
  if (gating) return "failed";
  if (!accountedFor) return "incomplete";
  return owed ? "waiting" : "passed";
}

/** The result of a job's own runs, given the findings of its receipt. */
export function judgeJob(
  runs: readonly Pick<Run, "reasons" | "sites" | "command" | "settings" | "suite">[],
  findings: readonly { gates: boolean }[],
): Exclude<Result, "waiting"> {
  return resultOf({
    gating: findings.some(({ gates }) => gates),
    accountedFor: runs.every((run) => isAccountedFor(endingOf(run))),
  });
}
