import { MAX_NODE_NAME, type NodeFacts, type Run } from "@/core/schema/upload";
import type { Transaction } from "@/app/_server/platform/db";
import type { StoredUpload } from "../news";

interface Sent extends Pick<StoredUpload, "project" | "upload"> {
  uploadId: number;
  runs: { id: number; startedAt: number; run: Pick<Run, "source" | "machine"> }[];
}

/** Notes who sent an upload: which node, which shard of a list, and what that skipped. */
export async function recordSender(tx: Transaction, sent: Sent): Promise<void> {
  const { project, upload, uploadId, runs } = sent;
  const { listShard, skipped, node } = upload;
  if (listShard || skipped?.length || node) {
    const data = { shardIndex: listShard?.index, shardCount: listShard?.count, skipped, node };
    await tx.upload.update({ where: { id: uploadId }, data, select: { id: true } });
  }
  // An imported log was not made where it was read.
  const made = runs.filter(({ run }) => run.source === "run");
  if (node && made.length > 0) await recordNode(tx, project.id, node, made);
}

/** A result that waited in a spool counts as contact, but does not bring back the versions of its day. */
async function recordNode(tx: Transaction, projectId: number, { name, gpus, agent }: NodeFacts, runs: Sent["runs"]) {
  const newestFirst = runs.toSorted((a, b) => b.startedAt - a.startedAt);
  const { id, startedAt, run } = newestFirst[0]!;
  const { driver, toolkit } = run.machine;
  const sanitizer = newestFirst.find((each) => each.run.machine.toolVersion)?.run.machine.toolVersion;
  const stored = await tx.$executeRaw`
    INSERT INTO nodes (project_id, name, gpus, driver, toolkit, sanitizer, agent, last_run_id, last_run_at, last_contact_at)
    VALUES (${projectId}, ${name}, ${gpus}::text[], ${driver ?? null}, ${toolkit ?? null}, ${sanitizer ?? null},
            ${agent}, ${id}, ${new Date(startedAt).toISOString()}::text::timestamptz, now())
    ON CONFLICT (project_id, name) DO UPDATE SET
      gpus = excluded.gpus, driver = excluded.driver, toolkit = excluded.toolkit, agent = excluded.agent,
      sanitizer = coalesce(excluded.sanitizer, nodes.sanitizer),
      last_run_id = excluded.last_run_id, last_run_at = excluded.last_run_at, last_contact_at = now()
    WHERE nodes.last_run_at <= excluded.last_run_at`;
  if (stored > 0) return;
  await tx.$executeRaw`UPDATE nodes SET last_contact_at = now() WHERE project_id = ${projectId} AND name = ${name}`;
}

/**
 * Call this once runs are deleted. A node whose newest run was one of them is as the run before found it, or gone.
 * The first release stored no node with an upload, so its runs go by their host.
 */
export async function forgetRuns(tx: Transaction, projectId: number, runIds: number[]): Promise<void> {
  await tx.$executeRaw`
    WITH stale AS (SELECT name FROM nodes WHERE project_id = ${projectId} AND last_run_id = ANY(${runIds}::int[])),
    newest AS (
      SELECT DISTINCT ON (stale.name) stale.name, r.id, r.started_at, r.gpu, r.driver, r.toolkit, u.node,
        max(u.received_at) OVER own AS contact,
        first_value(r.tool_version) OVER (own ORDER BY r.tool_version IS NULL, r.started_at DESC) AS sanitizer
      FROM runs r JOIN uploads u ON u.id = r.upload_id
      JOIN stale ON stale.name = left(coalesce(u.node ->> 'name', r.host), ${MAX_NODE_NAME}::int)
      WHERE r.project_id = ${projectId} AND r.source = 'run'
      WINDOW own AS (PARTITION BY stale.name) ORDER BY stale.name, r.started_at DESC, r.id DESC)
    UPDATE nodes n SET last_run_id = w.id, last_run_at = w.started_at, last_contact_at = w.contact, driver = w.driver,
      toolkit = w.toolkit, sanitizer = w.sanitizer, agent = w.node ->> 'agent',
      gpus = CASE WHEN w.node IS NULL THEN array_remove(ARRAY[w.gpu], NULL)
        ELSE ARRAY(SELECT jsonb_array_elements_text(w.node -> 'gpus')) END
    FROM newest w WHERE n.project_id = ${projectId} AND n.name = w.name`;
  await tx.$executeRaw`DELETE FROM nodes WHERE project_id = ${projectId} AND last_run_id = ANY(${runIds}::int[])`;
}
