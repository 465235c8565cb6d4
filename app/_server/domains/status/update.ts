// Keeps each finding's stored status equal to what `judge` says of its whole history.
import { groupBy } from "@/core/group";
import { judge, type Judgement } from "@/core/status/judge";
import type { EventType, Status } from "@/core/vocabulary";
import type { Transaction } from "@/app/_server/platform/db";
import { forEachPaced, slicesOf } from "@/app/_server/platform/pace";
import { type Family, loadFamilies, loadHistory } from "./history";
import type { Placed } from "./revisions";

export interface StatusChange {
  id: number;
  status: Status;
  fixedAt: Date | null;
  /** Set when it went from fixed to not fixed, or the other way. */
  event: EventType | null;
}

interface Evidence {
  revision: Placed;
  runs: { id: number; target: string; tool: string | null }[];
  /** The findings that the runs saw, as they stood before. */
  seen: { id: number; status: Status }[];
}

/**
 * Judges the findings whose status an upload of the default branch can change. At the end of the history those are
 * few: seeing an open finding changes nothing, and nor does missing a fixed one.
 */
export async function applyEvidence(tx: Transaction, projectId: number, evidence: Evidence): Promise<StatusChange[]> {
  const { revision, seen } = evidence;
  const runs =
    revision.moved || (await opensShard(tx, evidence))
      ? await tx.run.findMany({ where: { revisionId: revision.id }, select: { target: true, tool: true } })
      : evidence.runs;
  // Only the targets' index may be used: a project that has grown since it was last analysed seems small.
  const exposed = await tx.$queryRaw<{ id: number }[]>`
    WITH targeted AS MATERIALIZED (
      SELECT id, project_id, merged_into_id FROM findings
      WHERE targets && ${[...new Set(runs.map(({ target }) => target))]}::text[]
        AND (${revision.moved} OR tools && ${[...new Set(runs.flatMap(({ tool }) => tool ?? []))]}::text[])
        AND on_default_branch AND (status <> 'fixed' OR fixed_at >= ${revision.since}))
    SELECT id FROM targeted WHERE project_id = ${projectId} AND merged_into_id IS NULL`;
  const ids = new Set(exposed.map(({ id }) => id));
  for (const { id, status } of seen) {
    if (revision.late || status === "fixed") ids.add(id);
    else ids.delete(id);
  }
  const runIds = evidence.runs.map(({ id }) => id);
  return rejudge(tx, projectId, [...ids], runIds);
}

/** A shard's first run of a tool may be the one that the other shards' clean runs were waiting for. */
async function opensShard(tx: Transaction, { runs }: Evidence): Promise<boolean> {
  const ids = runs.map(({ id }) => id);
  const first = await tx.$queryRaw<unknown[]>`
    SELECT r.id FROM runs r WHERE r.id = ANY(${ids}::int[]) AND r.shard_count IS NOT NULL AND NOT EXISTS (
      SELECT FROM runs o WHERE o.revision_id = r.revision_id AND o.id < r.id
        AND (o.tool, o.shard_index, o.shard_count) = (r.tool, r.shard_index, r.shard_count)) LIMIT 1`;
  return first.length > 0;
}

/** Stores the status of these findings, none of them merged, and records the changes. `causes` are the new runs. */
export async function rejudge(
  tx: Transaction,
  projectId: number,
  ids: number[],
  causes: number[] = [],
): Promise<StatusChange[]> {
  const changes: StatusChange[] = [];
  for (const slice of slicesOf(ids)) {
    const families = await loadFamilies(tx, slice);
    const history = groupBy(await loadHistory(tx, projectId, families), (run) => run.target);
    // Findings that the very same runs saw share a judgement, as thousands from one broken kernel do.
    await forEachPaced(groupBy(families, ({ members }) => JSON.stringify(members)).values(), (alike) => {
      const { members = [], targets = [] } = alike[0] ?? {};
      const judgement = judge(
        members,
        targets.flatMap((target) => history.get(target) ?? []),
      );
      changes.push(...alike.flatMap((family) => changeOf(family, judgement) ?? []));
    });
  }
  for (const slice of slicesOf(changes)) await store(tx, projectId, slice, causes);
  return changes;
}

function changeOf({ id, ...before }: Family, { status, fixedIn }: Judgement): StatusChange | null {
  if (status === before.status && fixedIn?.at === before.fixedAt?.getTime()) return null;
  const crosses = (status === "fixed") !== (before.status === "fixed");
  const event = status === "open" || status === "retired" ? "reopened" : status;
  return { id, status, fixedAt: fixedIn && new Date(fixedIn.at), event: crosses ? event : null };
}

async function store(tx: Transaction, projectId: number, changes: StatusChange[], causes: number[]): Promise<void> {
  await tx.$executeRaw`
    WITH changed AS (
      UPDATE findings f SET status = c.status, fixed_at = c."fixedAt"
      FROM json_to_recordset(${JSON.stringify(changes)}::json) AS c(id int, status text, "fixedAt" timestamptz, event text)
      WHERE f.id = c.id RETURNING f.id, f.targets, f.tools, c.event)
    INSERT INTO finding_events (project_id, finding_id, type, run_id)
    SELECT ${projectId}::int, c.id, c.event, (
      SELECT r.id FROM runs r WHERE r.id = ANY(${causes}::int[]) AND r.target = ANY(c.targets)
      ORDER BY r.tool = ANY(c.tools) DESC NULLS LAST, r.id LIMIT 1)
    FROM changed c WHERE c.event IS NOT NULL`;
}
