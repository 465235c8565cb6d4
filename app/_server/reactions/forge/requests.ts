// When a pull request's comment is due. What it says is worked out as it is sent, so it is never stale.
import { Prisma, type Project, type Transaction } from "@/app/_server/platform/db";
import { enqueue } from "@/app/_server/platform/deliveries/queue";
import type { Listener, StoredUpload } from "@/app/_server/domains/news";
import { parseRepository } from "./forge";

export type PullRequestPayload = { cause: "upload" | "refresh" };
/** A merge queue's commit has no pull request. */
export type CommitStatusPayload = { pr: number | null; branch: string | null };

type Connected = Pick<Project, "id" | "repository">;

/** An upload is news to its own pull request. One of the default branch makes what it opens known to them all. */
async function requestComments(tx: Transaction, { project, upload, runs, changed }: StoredUpload): Promise<void> {
  const { pr, branch, commit } = upload;
  if (!project.repository) return;
  if (pr !== null) return requestComment(tx, project, pr);
  if (upload.mergeQueue && commit) await requestStatus(tx, project, commit, { pr, branch });
  // What a push's job sees in a commit is also in the pull requests that have that commit.
  if (commit)
    await refresh(
      tx,
      project.id,
      Prisma.sql`SELECT pr::text FROM runs WHERE project_id = ${project.id} AND commit = ${commit}`,
    );
  if (!runs.some((run) => run.onDefaultBranch)) return;
  await refreshComments(tx, project.id, changed);
}

async function requestComment(tx: Transaction, { id: projectId, repository }: Connected, pr: number): Promise<void> {
  if (!repository) return;
  const payload: PullRequestPayload = { cause: "upload" };
  await enqueue(tx, {
    projectId,
    kind: "pull-request",
    key: String(pr),
    channel: parseRepository(repository).forge,
    payload,
  });
}

async function requestStatus(
  tx: Transaction,
  project: Connected,
  commit: string,
  payload: CommitStatusPayload,
): Promise<void> {
  if (!project.repository) return;
  const channel = parseRepository(project.repository).forge;
  await enqueue(tx, { projectId: project.id, kind: "commit-status", key: commit, channel, payload });
}

/**
 * For a removed upload. Its commit may have no run left, and is then no longer the one that its pull request's comment
 * tells of: the status that it was given would stand.
 */
async function withdrawStatus(
  tx: Transaction,
  project: Connected,
  { pr, branch, commit }: CommitStatusPayload & { commit: string | null },
): Promise<void> {
  if (!commit) return;
  const sentAs =
    pr === null
      ? { kind: "commit-status", key: commit }
      : { kind: "pull-request", key: String(pr), url: { not: null } };
  const wasSent = (await tx.delivery.count({ where: { projectId: project.id, ...sentAs } })) > 0;
  if (wasSent) await requestStatus(tx, project, commit, { pr, branch });
}

/**
 * With `findingIds`, only the pull requests that saw one of
 * those findings, or one merged into them, are refreshed. Those that were found closed are left out.
 */
async function refreshComments(tx: Transaction, projectId: number, findingIds?: number[]): Promise<void> {
  if (findingIds?.length === 0) return;
  const seers = Prisma.sql`
    WITH saw AS (
      SELECT DISTINCT r.pr, r.commit FROM findings f JOIN sightings s ON s.finding_id = f.id JOIN runs r ON r.id = s.run_id
      WHERE f.id = ANY(${findingIds ?? []}::int[]) OR f.merged_into_id = ANY(${findingIds ?? []}::int[]))
    SELECT pr::text FROM saw
    UNION SELECT pr::text FROM runs WHERE project_id = ${projectId} AND commit IN (SELECT commit FROM saw WHERE pr IS NULL)`;
  await refresh(tx, projectId, findingIds && seers);
  // A merge queue waits for hours at most.
  await tx.$executeRaw`
    UPDATE deliveries d SET state = 'pending', version = version + 1, due_at = now()
    WHERE project_id = ${projectId} AND kind = 'commit-status' AND state IN ('pending', 'delivered') AND failures = 0
      AND EXISTS (SELECT FROM runs WHERE project_id = d.project_id AND commit = d.key AND started_at > now() - interval '1 day')`;
}

/** `numbers` selects the pull requests, as text. By default all. */
async function refresh(tx: Transaction, projectId: number, numbers?: Prisma.Sql): Promise<void> {
  const payload: PullRequestPayload = { cause: "refresh" };
  await tx.$executeRaw`
    UPDATE deliveries SET
      payload = CASE state WHEN 'delivered' THEN ${JSON.stringify(payload)}::json ELSE payload END,
      due_at = CASE state WHEN 'pending' THEN due_at ELSE now() END, state = 'pending', version = version + 1
    WHERE id IN (
      SELECT id FROM deliveries
      WHERE project_id = ${projectId} AND kind = 'pull-request' AND state IN ('pending', 'delivered')
        ${numbers ? Prisma.sql`AND key IN (${numbers})` : Prisma.empty}
      ORDER BY id FOR UPDATE)`;
}

const leftIn = (repository: string | null): string =>
  `left in ${repository}, which is no longer the project's repository`;

/**
 * After a change of repository. What is still owed goes to the new one. There the other numbers mean nothing, so their
 * comments rest until the project returns to their repository.
 */
async function moveComments(tx: Transaction, project: Project, former: string | null): Promise<void> {
  const { id: projectId, repository } = project;
  const where = { projectId, kind: "pull-request" };
  const unsent = { ...where, state: { in: ["pending", "failed"] }, url: null };
  const owed = await tx.delivery.findMany({ where: unsent });
  await tx.delivery.deleteMany({ where: { OR: [unsent, { projectId, kind: "commit-status" }] } });
  await tx.delivery.updateMany({
    where: { ...where, state: { not: "skipped" } },
    data: { state: "skipped", detail: leftIn(former), failures: 0, version: { increment: 1 } },
  });
  await tx.delivery.updateMany({
    where: { ...where, detail: leftIn(repository) },
    data: { state: "delivered", detail: null },
  });
  for (const { key } of owed) await requestComment(tx, project, Number(key));
}

export const forgeListener: Listener = {
  uploadStored: requestComments,
  uploadRemoved: withdrawStatus,
  gatesChanged: refreshComments,
  repositoryChanged: moveComments,
};
