// When a pull request's comment is due. What it says is worked out as it is sent, so it is never stale.
import type { Project, Transaction } from "@/app/_server/platform/db";
import { enqueue } from "@/app/_server/platform/deliveries/queue";
import type { Ingested } from "@/app/_server/domains/ingest/announce";
import { parseRepository } from "./forge";

export type PullRequestPayload = { cause: "upload" | "refresh" };

/** An upload is news to its own pull request. One of the default branch makes what it opens known to them all. */
export async function requestComments(tx: Transaction, { project, upload, runs, changed }: Ingested): Promise<void> {
  if (!runs.some((run) => run.onDefaultBranch)) return requestComment(tx, project, upload.pr);
  await refreshComments(tx, project.id, changed);
}

async function requestComment(
  tx: Transaction,
  project: Pick<Project, "id" | "repository">,
  pr: number | null,
): Promise<void> {
  if (pr === null || !project.repository) return;
  const lane = parseRepository(project.repository).forge;
  const payload: PullRequestPayload = { cause: "upload" };
  await enqueue(tx, { projectId: project.id, kind: "pull-request", key: String(pr), lane, payload });
}

/**
 * Call this in the transaction that changes what gates. With `findingIds`, only the pull requests that saw one of
 * those findings, or one merged into them, are refreshed. Those that were found closed are left out.
 */
export async function refreshComments(tx: Transaction, projectId: number, findingIds?: number[]): Promise<void> {
  if (findingIds?.length === 0) return;
  const payload: PullRequestPayload = { cause: "refresh" };
  await tx.$executeRaw`
    UPDATE deliveries SET
      payload = CASE state WHEN 'delivered' THEN ${JSON.stringify(payload)}::json ELSE payload END,
      due_at = CASE state WHEN 'pending' THEN due_at ELSE now() END, state = 'pending', version = version + 1
    WHERE id IN (
      SELECT id FROM deliveries
      WHERE project_id = ${projectId} AND kind = 'pull-request' AND state IN ('pending', 'delivered')
        AND (${!findingIds} OR key IN (
          SELECT r.pr::text FROM findings f JOIN sightings s ON s.finding_id = f.id JOIN runs r ON r.id = s.run_id
          WHERE f.id = ANY(${findingIds ?? []}::int[]) OR f.merged_into_id = ANY(${findingIds ?? []}::int[])))
      ORDER BY id FOR UPDATE)`;
}

/** After a change of repository. What is still owed goes to the new one, where the other numbers mean nothing. */
export async function moveComments(tx: Transaction, { id: projectId, repository }: Project): Promise<void> {
  const where = { projectId, kind: "pull-request" };
  const owed = await tx.delivery.findMany({ where: { ...where, state: { in: ["pending", "failed"] }, url: null } });
  await tx.delivery.deleteMany({ where });
  for (const { key } of owed) await requestComment(tx, { id: projectId, repository }, Number(key));
}
