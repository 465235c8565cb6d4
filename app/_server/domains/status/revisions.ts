import { isSameCommit, SHORTEST_HASH } from "@/core/check/commits";
import type { Revision } from "@/core/evidence/history";
import type { Transaction } from "@/app/_server/platform/db";

export interface Placed extends Revision {
  /** Whether the upload changes the history before its end, rather than adding to it. */
  late: boolean;
  /** The earliest time in the history that it changes. */
  since: Date;
  /** Set when the upload gave an undated commit its time, which moves that commit's earlier runs too. */
  moved: boolean;
}

interface Place {
  projectId: number;
  commit: string | null;
  committedAt: number | null;
  startedAt: number;
}

/** One job may abbreviate the hash that another gives in full. */
async function rowOf(tx: Transaction, projectId: number, commit: string | null) {
  if (commit === null) return null;
  const exact = await tx.revision.findUnique({ where: { projectId_commit: { projectId, commit } } });
  if (exact) return exact;
  const start = commit.slice(0, SHORTEST_HASH);
  const where = { projectId, commit: { gte: start, lt: `${start}g` } };
  const alike = await tx.revision.findMany({ where, orderBy: { id: "asc" } });
  return alike.find((row) => isSameCommit(row.commit, commit)) ?? null;
}

/** Finds or adds an upload's place in the default branch's history. The project must be locked. */
export async function placeRevision(tx: Transaction, place: Place): Promise<Placed> {
  const { projectId, commit } = place;
  const committedAt = commit === null ? null : place.committedAt;
  const dated = committedAt !== null;
  // Not by its arrival: a slow job, or a result that waited in a spool, would pass for newer code than it ran.
  const at = new Date(committedAt ?? place.startedAt);
  const known = await rowOf(tx, projectId, commit);
  const moved = known !== null && dated && !known.dated;
  const revision = moved
    ? await tx.revision.update({ where: { id: known.id }, data: { at, dated } })
    : (known ?? (await tx.revision.create({ data: { projectId, commit, at, dated } })));
  const newest = await tx.revision.findFirst({ where: { projectId }, orderBy: [{ at: "desc" }, { id: "desc" }] });
  const since = known && known.at < revision.at ? known.at : revision.at;
  return { id: revision.id, at: revision.at.getTime(), late: moved || newest?.id !== revision.id, since, moved };
}

/** The default branch's revision with this commit, if it has one. */
export async function findRevision(
  tx: Transaction,
  projectId: number,
  commit: string | null,
): Promise<Revision | null> {
  const row = await rowOf(tx, projectId, commit);
  return row ? { id: row.id, at: row.at.getTime() } : null;
}
