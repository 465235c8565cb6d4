import type { Anchor } from "@/core/identity/anchor";
import type { Site, Snippet } from "@/core/schema/report";
import type { Transaction } from "@/app/_server/platform/db";
import { slicesOf } from "@/app/_server/platform/pace";
import { narrowBug } from "../ingest/prepare";

/** Bounds the reports that are in memory at once. */
export const SIGHTINGS_A_BATCH = 200;

/**
 * Lets findings be told by the sightings that they now have, as ingest would have chosen among them.
 * With `rewritten`, the reports of those sightings have changed too.
 */
export async function retell(tx: Transaction, ids: number[], { rewritten = false } = {}): Promise<void> {
  const moved = await tx.$queryRaw<{ id: number }[]>`
    WITH told AS (
      SELECT s.finding_id AS id, min(r.id) AS first, (array_agg(r.id ORDER BY r.started_at DESC, r.id DESC))[1] AS last,
        (array_agg(r.id ORDER BY r.on_default_branch DESC, v.at DESC NULLS LAST, r.started_at DESC, r.id DESC))[1] AS shown
      FROM sightings s JOIN runs r ON r.id = s.run_id LEFT JOIN revisions v ON v.id = r.revision_id
      WHERE s.finding_id = ANY(${ids}::int[]) GROUP BY s.finding_id),
    marked AS (
      UPDATE sightings s SET is_new = true FROM told WHERE (s.finding_id, s.run_id) = (told.id, told.first) AND NOT s.is_new),
    dated AS (
      UPDATE finding_events e SET run_id = r.id, at = r.started_at FROM told JOIN runs r ON r.id = told.first
      WHERE e.finding_id = told.id AND e.type = 'new' AND e.run_id <> r.id)
    UPDATE findings f SET shown_run_id = told.shown, last_run_id = told.last FROM told
    WHERE f.id = told.id AND (${rewritten} OR (f.shown_run_id, f.last_run_id) <> (told.shown, told.last)) RETURNING f.id`;
  for (const slice of slicesOf(moved, SIGHTINGS_A_BATCH)) {
    const shown = await tx.$queryRaw<{ id: number; anchor: Anchor; sites: Site[]; snippets: Snippet[] }[]>`
      SELECT f.id, s.anchor, s.sites, s.snippets FROM findings f JOIN sightings s ON (s.finding_id, s.run_id) = (f.id, f.shown_run_id)
      WHERE f.id = ANY(${slice.map(({ id }) => id)}::int[])`;
    const faces = shown.map(({ id, anchor, ...reports }) => ({ id, ...narrowBug(anchor, reports).face }));
    await tx.$executeRaw`
      UPDATE findings f SET (fingerprint, trace, excerpt, kind, title, file, line, symbol, search) =
        (n.fingerprint, n.trace, n.excerpt, n.kind, n.title, n.file, n.line, n.symbol, n.search)
      FROM json_populate_recordset(null::findings, ${JSON.stringify(faces)}::json) n
      WHERE f.id = n.id`;
  }
}
