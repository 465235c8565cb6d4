// The runs that a list of findings rests on.
import { type Missing, standingRuns } from "@/core/evidence/commit";
import type { Run } from "@/core/evidence/run";
import { groupBy } from "@/core/base/group";
import { getDb, type Project } from "@/app/_server/platform/db";
import { type StoredRun, typedRun } from "../runs";
import { evidenceRun, MODIFIED } from "./runs";
import { IS_CURRENT } from "./usual";

interface Choice {
  branch: string[];
  target: string[];
  tool: string[];
}

/**
 * The last check of each target under each tool: of the chosen branches, or else the default branch's if it has one.
 * That is all ranks, shards and GPUs of one revision, less the runs that a retry has answered for.
 */
export async function latestChecks(
  { id, defaultBranch }: Project,
  { branch, target, tool }: Choice,
): Promise<{ runs: (Omit<StoredRun, "startedAt"> & Run)[]; missing: Missing[] }> {
  const others = branch.filter((name) => name !== defaultBranch);
  const rows = await getDb().$queryRaw<{ id: number; code: string; isLatest: boolean }[]>`
    WITH chosen AS (
      SELECT r.id, r.target, r.tool, r.shard_count, r.started_at, v.at, r.revision_id,
        CASE WHEN r.commit IS NULL OR ${MODIFIED} THEN r.upload_id::text ELSE concat_ws(' ', r.on_default_branch, r.commit) END AS code
      FROM runs r LEFT JOIN revisions v ON v.id = r.revision_id
      WHERE r.project_id = ${id} AND (${branch.length === 0} OR r.branch = ANY(${others}::text[])
        OR r.on_default_branch AND ${others.length < branch.length})),
    last AS (
      SELECT DISTINCT ON (target, tool) id, target, tool, code FROM chosen
      WHERE (${target.length === 0} OR target = ANY(${target}::text[]))
        AND (${tool.length === 0} OR tool IS NULL OR tool = ANY(${tool}::text[]))
      ORDER BY target, tool, at DESC NULLS LAST, revision_id DESC, started_at DESC, id DESC),
    current AS (SELECT l.* FROM last l JOIN runs r USING (id) WHERE ${IS_CURRENT})
    SELECT c.id, c.code, l.id IS NOT NULL AS "isLatest" FROM chosen c
    LEFT JOIN current l ON (l.code, l.target, coalesce(l.tool, '')) = (c.code, c.target, coalesce(c.tool, ''))
    WHERE l.id IS NOT NULL OR c.shard_count IS NOT NULL AND c.code IN (SELECT code FROM current)`;
  const stored = await getDb().run.findMany({
    where: { id: { in: rows.map((row) => row.id) } },
    orderBy: [{ target: "asc" }, { tool: "asc" }, { id: "asc" }],
  });
  const told = new Map(rows.map((row) => [row.id, row]));
  const byCode = groupBy(stored.map(typedRun).map(evidenceRun), (run) => told.get(run.id)?.code);
  const checks = [...byCode.values()].map((own) => {
    const standing = standingRuns(own);
    // The other targets' shards are here only to tell that they have reported.
    const runs = standing.runs.filter((run) => told.get(run.id)?.isLatest);
    const isOwed = ({ tool, ranksOf }: Missing): boolean =>
      runs.some((run) => run.tool === tool && (ranksOf ? run.target === ranksOf : run.shardCount !== null));
    return { runs, missing: standing.missing.filter(isOwed) };
  });
  return { runs: checks.flatMap(({ runs }) => runs), missing: checks.flatMap(({ missing }) => missing) };
}
