// Leaves a project as if an upload had never come, but for the record of its removal.
import { siteKeyOf } from "@/core/identity/site";
import type { Site } from "@/core/schema/report";
import type { Project, Transaction } from "@/app/_server/platform/db";
import { slicesOf } from "@/app/_server/platform/pace";
import { tell } from "../news";
import type { Principal } from "../auth/principal";
import { recount } from "../findings/totals";
import { buildOf } from "../ingest/prepare";
import { forgetRuns } from "../nodes/record";
import { act, type Action, applyChanges, readHeld } from "../review/changes";
import { retell, SIGHTINGS_A_BATCH } from "../review/retell";
import { rederive } from "../status/rederive";
import { relistFileRules } from "../ingest/suppress";
import { recordChange } from "./record";
import { readUpload, type Seen, type UploadSummary } from "./upload-summary";

export function removeUpload(given: Project, id: string, by: Principal): Promise<UploadSummary> {
  return act(given, by, async (action) => {
    const { tx, project } = action;
    const { rowId, runIds, seen, summary } = await readUpload(tx, project, id);
    const going = seen.filter(({ stays }) => !stays);
    const staying = seen.flatMap((finding) => (finding.stays ? finding.id : []));
    await uncountSites(tx, runIds, staying);
    await tx.$executeRaw`DELETE FROM sightings WHERE run_id = ANY(${runIds}::int[])`;
    await passOn(action, going);
    await mendSplits(tx, project, going);
    await tx.$executeRaw`DELETE FROM findings WHERE id = ANY(${going.map((finding) => finding.id)}::int[])`;
    await retell(tx, staying);
    await recount(tx, [...new Set([...staying, ...seen.flatMap(({ heir }) => heir ?? [])])]);
    await tx.$executeRaw`DELETE FROM finding_events WHERE project_id = ${project.id} AND run_id = ANY(${runIds}::int[])`;

    await tx.$executeRaw`
      INSERT INTO removed_uploads (project_id, key, digest, receipt)
      SELECT project_id, key, digest, (receipt::jsonb || '{"removed": true}')::json FROM uploads WHERE id = ${rowId}`;
    const { ruleKeys } = await tx.upload.delete({ where: { id: rowId }, select: { ruleKeys: true } });
    await forgetRuns(tx, project.id, runIds);
    await rederive(tx, project);
    if (ruleKeys) await relistFileRules(tx, project.id);
    await recordChange(tx, project, by, { type: "upload-removed", upload: summary });
    await tell(tx, "uploadRemoved", project, summary);
    return summary;
  });
}

/** Takes these runs' reports out of the index of sites, which adds up all runs of a build. */
async function uncountSites(tx: Transaction, runIds: number[], findingIds: number[]): Promise<void> {
  for (const ids of slicesOf(findingIds, Math.ceil(SIGHTINGS_A_BATCH / runIds.length))) {
    const sightings = await tx.$queryRaw<(Parameters<typeof buildOf>[0] & { id: number; sites: Site[] })[]>`
      SELECT s.finding_id AS id, s.sites, r.target, r.commit, r.build_id AS "buildId"
      FROM sightings s JOIN runs r ON r.id = s.run_id
      WHERE s.finding_id = ANY(${ids}::int[]) AND s.run_id = ANY(${runIds}::int[])`;
    const rows = sightings.flatMap(({ id, sites, ...run }) =>
      sites.map(({ report, count }) => ({ id, build: buildOf(run), key: siteKeyOf(report), count })),
    );
    await tx.$executeRaw`
      UPDATE sites SET count = sites.count - gone.count FROM (
        SELECT id, build, key, sum(count) AS count
        FROM json_to_recordset(${JSON.stringify(rows)}::json) AS given(id int, build text, key text, count float8)
        GROUP BY id, build, key) gone
      WHERE (sites.finding_id, sites.build, sites.key) = (gone.id, gone.build, gone.key)`;
  }
  await tx.$executeRaw`DELETE FROM sites WHERE finding_id = ANY(${findingIds}::int[]) AND count <= 0`;
  await tx.$executeRaw`
    UPDATE sites SET run_id = (
      SELECT min(r.id) FROM sightings s JOIN runs r ON r.id = s.run_id
      WHERE s.finding_id = sites.finding_id AND r.id <> ALL(${runIds}::int[]) AND r.build_id IS NOT DISTINCT FROM gone.build_id
        AND (r.build_id IS NOT NULL OR (r.commit, r.target) IS NOT DISTINCT FROM (gone.commit, gone.target)))
    FROM runs gone
    WHERE gone.id = sites.run_id AND gone.id = ANY(${runIds}::int[]) AND sites.finding_id = ANY(${findingIds}::int[])`;
}

/** Merged findings are one bug. While any of them is left, so is what people said of it. */
async function passOn(action: Action, going: Seen[]): Promise<void> {
  const { tx } = action;
  for (const { id, mergedIntoId, heir } of going) {
    if (heir === null) continue;
    await tx.comment.updateMany({ where: { findingId: id }, data: { findingId: heir } });
    await tx.transcript.updateMany({ where: { findingId: id }, data: { findingId: heir } });
    if (mergedIntoId !== null) continue;
    await tx.$executeRaw`
      UPDATE findings SET merged_into_id = nullif(${heir}::int, id), version = version + 1 WHERE merged_into_id = ${id}`;
    const held = await readHeld(action, { id: { in: [id, heir] } });
    const [root, next] = [id, heir].map((wanted) => held.find((each) => each.id === wanted));
    if (!root || !next) continue;
    const { review, reason, assignee, trackerUrl } = root;
    await applyChanges(action, [[next, { review, reason, assignee, trackerUrl }]]);
    await tx.$executeRaw`
      UPDATE findings SET (reviewed_by, reviewed_at) = (SELECT reviewed_by, reviewed_at FROM findings WHERE id = ${id})
      WHERE id = ${heir}`;
  }
}

/** Reports reach a split-off finding by way of the one that it came from. If that one goes, a piece takes its place. */
async function mendSplits(tx: Transaction, project: Project, going: Seen[]): Promise<void> {
  const gone = new Set(going.map(({ id }) => id));
  const where = { projectId: project.id, splitFromId: { not: null } };
  const pieces = await tx.finding.findMany({ where, select: { splitFromId: true } });
  // A piece is newer than its origin, so going newest first settles the pieces before the findings that they came from.
  const origins = [...new Set(pieces.flatMap(({ splitFromId }) => splitFromId ?? []))].sort((a, b) => b - a);
  for (const origin of origins.filter((id) => gone.has(id))) {
    const own = await tx.finding.findMany({ where: { ...where, splitFromId: origin }, orderBy: { id: "asc" } });
    const heir = own.find(({ id }) => !gone.has(id));
    if (!heir) continue;
    await tx.finding.updateMany({ where: { ...where, splitFromId: origin }, data: { splitFromId: heir.id } });
    await tx.$executeRaw`
      UPDATE findings SET (split_from_id, split_rule) = (SELECT split_from_id, split_rule FROM findings WHERE id = ${origin})
      WHERE id = ${heir.id}`;
  }
}
