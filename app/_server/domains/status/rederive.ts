// Works out anew all that follows from a project's stored runs.
import { isSameCommit, SHORTEST_HASH } from "@/core/check/commits";
import { type Origin, placeOf } from "@/core/evidence/place";
import { groupBy } from "@/core/base/group";
import type { Project, Transaction } from "@/app/_server/platform/db";
import { slicesOf } from "@/app/_server/platform/pace";
import { rejudge } from "./update";

type Subject = Pick<Project, "id" | "defaultBranch">;

/**
 * Call this under the project's lock after runs were removed or regrouped, a target or a GPU was retired, or the
 * default branch changed. It sets the runs' places, and each finding's status, spans, turns and derived events.
 */
export async function rederive(tx: Transaction, project: Subject): Promise<void> {
  await placeRuns(tx, project);
  const roots = await tx.$queryRaw<{ id: number }[]>`
    SELECT id FROM findings WHERE project_id = ${project.id} AND merged_into_id IS NULL ORDER BY targets, id`;
  await rejudge(
    tx,
    project.id,
    roots.map(({ id }) => id),
  );
}

/** Those runs of one upload that have the same origin. */
interface Sent extends Origin {
  uploadId: number;
  runIds: number[];
  revisionId: number | null;
  committedAt: Date | null;
  startedAt: Date;
}

/** Decides which runs are the default branch's, and leaves it the revisions that they ran and no others. */
async function placeRuns(tx: Transaction, { id: projectId, defaultBranch }: Subject): Promise<void> {
  const sent = await tx.$queryRaw<Sent[]>`
    SELECT r.upload_id AS "uploadId", r.branch, r.pr, r.commit, r.dirty, r.proof, r.named, r.revision_id AS "revisionId",
      array_agg(r.id) AS "runIds", min(r.committed_at) AS "committedAt", min(r.started_at) AS "startedAt"
    FROM runs r WHERE r.project_id = ${projectId}
    GROUP BY 1, 2, 3, 4, 5, 6, 7, 8 ORDER BY 1`;
  const firstCommit = sent.find(({ commit }) => commit !== null)?.uploadId ?? Infinity;
  const own = sent.filter(
    (each) => placeOf(each, { defaultBranch, hadCommit: firstCommit < each.uploadId }) === "default",
  );
  const wanted = await keepRevisions(tx, projectId, own);
  const moves = sent.flatMap((each) => {
    const revisionId = wanted.get(each) ?? null;
    return revisionId === each.revisionId ? [] : each.runIds.map((id) => ({ id, revisionId }));
  });
  for (const slice of slicesOf(moves)) {
    await tx.$executeRaw`
      UPDATE runs r SET revision_id = m."revisionId", on_default_branch = m."revisionId" IS NOT NULL
      FROM json_to_recordset(${JSON.stringify(slice)}::json) AS m(id int, "revisionId" int) WHERE r.id = m.id`;
  }
  await tx.$executeRaw`
    DELETE FROM revisions v WHERE project_id = ${projectId} AND NOT EXISTS (SELECT FROM runs WHERE revision_id = v.id)`;
}

/** Gives each its revision's id, as `placeRevision` would have in the order of the uploads. */
async function keepRevisions(tx: Transaction, projectId: number, own: Sent[]): Promise<Map<Sent, number>> {
  const stored = await tx.revision.findMany({ where: { projectId } });
  const byKey = new Map(stored.map((revision) => [revision.commit ?? revision.id, revision]));
  const ids = new Map<Sent, number>();
  const alike = groupBy(new Set(own.map(({ commit }) => commit)), (commit) => commit?.slice(0, SHORTEST_HASH));
  const firstName = (commit: string | null): string | null | undefined =>
    alike.get(commit?.slice(0, SHORTEST_HASH))?.find((other) => isSameCommit(other, commit));
  for (const uploads of groupBy(own, ({ commit, uploadId }) => firstName(commit) ?? uploadId).values()) {
    const { commit, revisionId, startedAt } = uploads[0] as Sent;
    const known = byKey.get(commit ?? revisionId ?? 0);
    const committedAt = commit === null ? null : uploads.find((each) => each.committedAt)?.committedAt;
    const firstSeen = known && !known.dated ? known.at : startedAt;
    const data = { at: committedAt ?? firstSeen, dated: Boolean(committedAt) };
    const { id } = known ?? (await tx.revision.create({ data: { projectId, commit, ...data } }));
    if (known && (known.dated !== data.dated || known.at.getTime() !== data.at.getTime())) {
      await tx.revision.update({ where: { id }, data });
    }
    for (const each of uploads) ids.set(each, id);
  }
  return ids;
}
