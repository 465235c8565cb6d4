// Which findings an upload can change, so that the work is in proportion to the upload and not to the project.
import type { Revision } from "@/core/evidence/history";
import { markOf, type Span } from "@/core/evidence/judge";
import type { Place } from "@/core/evidence/place";
import { isOpen, type Status } from "@/core/schema/vocabulary";
import type { Transaction } from "@/app/_server/platform/db";
import type { Placed } from "./revisions";
import { turnColumns, type TurnColumns } from "./turns";
import { type Derived, rejudge, type StatusChange } from "./update";

/** A finding that the upload saw, as it stood before. */
interface Seen {
  id: number;
  status: Status;
  spans: Span[] | null;
  /** Set when this upload made it, and so has stored what its own runs say of it. */
  isNew: boolean;
}

interface Arrival {
  /** Set when it is the default branch's. */
  placed: Placed | null;
  /** Set when it ran the commit of one of that branch's revisions, for whichever branch. */
  revision: Revision | null;
  runs: { id: number; place: Place; startedAt: number }[];
  seen: Seen[];
}

/** What is stored of a finding that only these runs have seen, with nothing after them. It spares judging each new one. */
export function firstDerived(runs: Arrival["runs"], revision: Revision | null): Pick<Derived, "spans"> & TurnColumns {
  const own = runs.filter(({ place }) => place === "default");
  if (!revision || own.length === 0) {
    return { spans: !revision && runs.some(({ place }) => place === "draft") ? [] : null, ...turnColumns([]) };
  }
  const from = markOf(revision, own);
  return { spans: [{ from }], ...turnColumns([{ from }]) };
}

export async function applyEvidence(tx: Transaction, projectId: number, arrival: Arrival): Promise<StatusChange[]> {
  const { placed, runs } = arrival;
  const ids = placed
    ? await touchedByDefault(tx, projectId, placed, arrival)
    : await touchedByOther(tx, projectId, arrival);
  return rejudge(tx, projectId, ids, runs[0]?.id);
}

/** At the end of the history they are few: seeing an open finding changes nothing, and nor does missing a fixed one. */
async function touchedByDefault(
  tx: Transaction,
  projectId: number,
  placed: Placed,
  arrival: Arrival,
): Promise<number[]> {
  const { runs, seen } = arrival;
  // A shard may be the one that the others were waiting for, whatever their targets.
  const [scope] = await tx.$queryRaw<[{ targets: string[]; tools: (string | null)[]; wasRetired: boolean }]>`
    WITH own AS MATERIALIZED (
      SELECT target, former_target, tool, gpu, shard_count FROM runs WHERE id = ANY(${runs.map(({ id }) => id)}::int[])),
    touched AS (
      SELECT target, former_target, tool FROM own
      UNION SELECT target, former_target, tool FROM runs WHERE revision_id = ${placed.id}
        AND (${placed.moved} OR shard_count IN (SELECT shard_count FROM own)))
    SELECT ARRAY(SELECT target FROM touched UNION SELECT former_target FROM touched WHERE former_target IS NOT NULL) AS targets,
      (SELECT json_agg(DISTINCT tool) FROM touched) AS tools,
      EXISTS (SELECT FROM retirements t JOIN own ON t.name IN (own.target, own.gpu) WHERE t.project_id = ${projectId}) AS "wasRetired"`;
  // Only the targets' index may be used: a project that has grown since it was last analysed seems small.
  const exposed = await tx.$queryRaw<{ id: number }[]>`
    WITH targeted AS MATERIALIZED (
      SELECT id, project_id, merged_into_id FROM findings
      WHERE targets && ${scope.targets}::text[]
        AND (${scope.tools.includes(null)} OR tools && ${scope.tools.filter(Boolean)}::text[])
        AND (on_default_branch OR spans IS NOT NULL) AND (status <> 'fixed' OR fixed_at >= ${placed.since}))
    SELECT id FROM targeted WHERE project_id = ${projectId} AND merged_into_id IS NULL`;
  const ids = new Set(exposed.map(({ id }) => id));
  const isPlain = !placed.late && !scope.wasRetired && runs.every(({ place }) => place === "default");
  for (const { id, status, spans, isNew } of seen) {
    if (isPlain && (isNew || (isOpen(status) && spans?.length))) ids.delete(id);
    else ids.add(id);
  }
  return [...ids];
}

/** Other branches rule nothing out. What they see counts in a revision's own commit, and in a draft until the branch shows it. */
async function touchedByOther(
  tx: Transaction,
  projectId: number,
  { revision, runs, seen }: Arrival,
): Promise<number[]> {
  if (revision) return seen.flatMap(({ id, spans }) => (spans ? id : []));
  const drafts = runs.filter(({ place }) => place === "draft");
  if (drafts.length === 0) return [];
  const at = { gte: new Date(drafts.reduce((first, { startedAt }) => Math.min(first, startedAt), Infinity)) };
  const isLate = (await tx.revision.findFirst({ where: { projectId, at }, select: { id: true } })) !== null;
  return seen.flatMap(({ id, spans, isNew }) => (spans?.length || (isNew && !isLate) ? [] : id));
}
