import { History, type PlacedRun } from "@/core/evidence/history";
import { judge } from "@/core/evidence/judge";
import type { Run } from "@/core/evidence/run";
import type { Transaction } from "@/app/_server/platform/db";
import { judgeEach, loadFamilies, loadHistory, loadRetirements } from "@/app/_server/domains/status/history";
import type { Listed } from "./findings";

/**
 * The open findings that would be fixed if these runs were the default branch's next: the board's own rule, with its
 * demands on targets, tools, GPUs and flaky findings. What the branch saw only after their commit was made is left out.
 */
export async function findingsFixedBy(
  tx: Transaction,
  projectId: number,
  runs: (Run & { committedAt: Date | null })[],
  seen: { id: number }[],
): Promise<Listed[]> {
  const targets = [...new Set(runs.flatMap(({ target, formerTarget }) => [target, formerTarget ?? target]))];
  const candidates = await tx.$queryRaw<Listed[]>`
    SELECT id, shown_run_id AS "runId" FROM findings
    WHERE project_id = ${projectId} AND targets && ${targets}::text[]
      AND on_default_branch AND status IN ('open', 'regressed') AND merged_into_id IS NULL
      AND id <> ALL(${seen.map(({ id }) => id)}::int[])
    ORDER BY id`;
  if (candidates.length === 0) return [];
  const families = await loadFamilies(
    tx,
    candidates.map(({ id }) => id),
  );
  const madeAt = runs.reduce((last, run) => Math.max(last, run.committedAt?.getTime() ?? run.startedAt), 0);
  const before = (await loadHistory(tx, projectId, families)).filter(({ revision }) => revision.at <= madeAt);
  const revision = { id: Infinity, at: madeAt };
  const history = new History([...before, ...runs.map((run): PlacedRun => ({ ...run, revision, role: "own" }))]);
  const retirements = await loadRetirements(tx, projectId);
  const judged = await judgeEach(families, (members) => judge(members, history, retirements).spans.at(-1)?.end);
  const fixed = new Set(judged.flatMap(([{ id }, end]) => (end?.fixed.revision === revision ? id : [])));
  return candidates.filter(({ id }) => fixed.has(id));
}
