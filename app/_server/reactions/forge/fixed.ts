import { groupBy } from "@/core/group";
import type { HistoryRun } from "@/core/status/history";
import { judge } from "@/core/status/judge";
import type { Transaction } from "@/app/_server/platform/db";
import type { StoredRun } from "@/app/_server/domains/runs";
import { loadFamilies, loadHistory } from "@/app/_server/domains/status/history";
import type { Listed } from "./findings";

/**
 * The open findings that would be fixed if these runs were the default branch's next: the board's own rule, with its
 * demands on targets, tools, GPUs and flaky findings. What the branch saw only after their commit was made is left out.
 */
export async function findingsFixedBy(
  tx: Transaction,
  projectId: number,
  runs: StoredRun[],
  seen: { id: number }[],
): Promise<Listed[]> {
  const candidates = await tx.$queryRaw<Listed[]>`
    SELECT id, shown_run_id AS "runId" FROM findings
    WHERE project_id = ${projectId} AND targets && ${[...new Set(runs.map(({ target }) => target))]}::text[]
      AND on_default_branch AND status <> 'fixed' AND merged_into_id IS NULL
      AND id <> ALL(${seen.map(({ id }) => id)}::int[])
    ORDER BY id`;
  if (candidates.length === 0) return [];
  const families = await loadFamilies(
    tx,
    candidates.map(({ id }) => id),
  );
  const madeAt = runs.reduce((last, run) => Math.max(last, (run.committedAt ?? run.startedAt).getTime()), 0);
  const before = (await loadHistory(tx, projectId, families)).filter(({ revision }) => revision.at <= madeAt);
  const next = { revision: { id: Infinity, at: madeAt }, attempt: "pull request", allShardsRan: true };
  const proposed = runs.map((run): HistoryRun => ({ ...run, ...next, startedAt: run.startedAt.getTime() }));
  const history = groupBy([...before, ...proposed], (run) => run.target);

  const fixed = new Set<number>();
  for (const alike of groupBy(families, ({ members }) => JSON.stringify(members)).values()) {
    const { members = [], targets = [] } = alike[0] ?? {};
    const { fixedIn } = judge(
      members,
      targets.flatMap((target) => history.get(target) ?? []),
    );
    if (fixedIn === next.revision) for (const { id } of alike) fixed.add(id);
  }
  return candidates.filter(({ id }) => fixed.has(id));
}
