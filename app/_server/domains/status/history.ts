// Reads what core/status judges by.
import type { HistoryRun, Member } from "@/core/status/history";
import type { Status } from "@/core/vocabulary";
import { Prisma, type Transaction } from "@/app/_server/platform/db";

/** A finding, with those merged into it. */
export interface Family {
  id: number;
  status: Status;
  fixedAt: Date | null;
  targets: string[];
  tools: string[];
  members: Member[];
}

/** The ids of a finding and of those merged into it, as a subquery. */
export const familyOf = (id: number): Prisma.Sql =>
  Prisma.sql`(SELECT id FROM findings WHERE id = ${id} OR merged_into_id = ${id})`;

/**
 * Whether a commit of the default branch showed the finding of this name. Until then it is known only to runs with
 * uncommitted changes, or trying a change out on that branch would let its pull request pass.
 * Subqueries keep it to lookups by key: a join may read all of a run's sightings for each finding.
 */
export const wasCommitted = (finding: string): Prisma.Sql => Prisma.sql`EXISTS (
  SELECT FROM unnest(${Prisma.raw(finding)}.id || ARRAY(
    SELECT id FROM findings WHERE merged_into_id = ${Prisma.raw(finding)}.id)) cm(id)
  WHERE (SELECT true FROM sightings cs WHERE cs.finding_id = cm.id
    AND (SELECT on_default_branch AND NOT dirty FROM runs WHERE id = cs.run_id) LIMIT 1))`;

export function loadFamilies(tx: Transaction, ids: number[]): Promise<Family[]> {
  return tx.$queryRaw<Family[]>`
    SELECT f.id, f.status, f.fixed_at AS "fixedAt", f.targets, f.tools, (
      SELECT json_agg(json_build_object('kind', m.kind, 'tools', m.tools,
        'runIds', ARRAY(SELECT run_id FROM sightings WHERE finding_id = m.id ORDER BY run_id)) ORDER BY m.id)
      FROM findings m WHERE m.id = f.id OR m.merged_into_id = f.id) AS members
    FROM findings f WHERE f.id = ANY(${ids}::int[])`;
}

/**
 * The default branch's runs that bear on these findings: those since the first of them was seen, and the `before`
 * newest from earlier.
 */
export async function loadHistory(
  tx: Transaction,
  projectId: number,
  families: Family[],
  before = 0,
): Promise<HistoryRun[]> {
  const all = <T>(pick: (family: Family) => T[]): T[] => [...new Set(families.flatMap(pick))];
  const sighted = all(({ members }) => members.flatMap(({ runIds }) => runIds));
  const runs = Prisma.sql`
    SELECT r.id, r.target, r.tool, r.gpu, r.settings, r.complete, r.filtered, r.dirty, r.shard_index, r.shard_count,
      r.source, r.upload_id, r.started_at, r.revision_id, v.at
    FROM runs r JOIN revisions v ON v.id = r.revision_id
    WHERE r.project_id = ${projectId} AND r.target = ANY(${all(({ targets }) => targets)}::text[])
      AND (r.tool IS NULL OR r.tool = ANY(${all(({ tools }) => tools)}::text[]))`;
  const batches = await tx.$queryRaw<Batch[]>`
    WITH first AS (
      SELECT min(v.at) AS at FROM runs r JOIN revisions v ON v.id = r.revision_id WHERE r.id = ANY(${sighted}::int[]))
    SELECT target, tool, gpu, settings, complete, filtered, dirty, source,
      shard_index AS "shardIndex", shard_count AS "shardCount",
      array_to_json(array_agg(ARRAY[id, upload_id, revision_id,
        round(date_part('epoch', at) * 1000)::int8, round(date_part('epoch', started_at) * 1000)::int8]))::text AS runs
    FROM ((${runs} AND v.at >= (SELECT at FROM first))
      UNION ALL (${runs} AND v.at < (SELECT at FROM first) ORDER BY v.at DESC, v.id DESC LIMIT ${before})) r
    GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10`;
  return withShardsCounted(tx, batches.flatMap(runsOf));
}

/** Runs that were set up alike and ended alike. A target has thousands, and a row for each would double the time. */
interface Batch extends Omit<HistoryRun, "id" | "revision" | "startedAt" | "attempt" | "allShardsRan"> {
  source: string;
  /** `BatchedRun[]` as JSON. */
  runs: string;
}

type BatchedRun = [id: number, uploadId: number, revisionId: number, revisionAt: number, startedAt: number];

function runsOf({ source, runs, ...alike }: Batch): HistoryRun[] {
  return (JSON.parse(runs) as BatchedRun[]).map(([id, uploadId, revisionId, at, startedAt]) => ({
    id,
    startedAt,
    revision: { id: revisionId, at },
    attempt: source === "run" ? `run ${id}` : `upload ${uploadId}`,
    allShardsRan: alike.shardCount === null,
    ...alike,
  }));
}

async function withShardsCounted(tx: Transaction, runs: HistoryRun[]): Promise<HistoryRun[]> {
  const revisions = new Set(runs.flatMap(({ allShardsRan, revision }) => (allShardsRan ? [] : revision.id)));
  if (revisions.size === 0) return runs;
  const whole = await tx.$queryRaw<{ id: number; tool: string | null; count: number }[]>`
    SELECT revision_id AS id, tool, shard_count AS count FROM runs WHERE revision_id = ANY(${[...revisions]}::int[])
    GROUP BY 1, 2, 3 HAVING count(DISTINCT shard_index) = shard_count`;
  const keys = new Set(whole.map(({ id, tool, count }) => `${id} ${tool} ${count}`));
  return runs.map((run) =>
    keys.has(`${run.revision.id} ${run.tool} ${run.shardCount}`) ? { ...run, allShardsRan: true } : run,
  );
}
