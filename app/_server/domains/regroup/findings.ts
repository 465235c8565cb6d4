// Reads findings' stored reports again, and gives each the keys, anchors and sites that ingest would give it today.
import { groupSites } from "@/core/identity/bugs";
import { FINGERPRINT_VERSION } from "@/core/identity/fingerprint";
import type { Keys } from "@/core/identity/keys";
import { Regrouping } from "@/core/identity/regroup";
import type { Site, Snippet } from "@/core/schema/report";
import { indexSnippets } from "@/core/identity/snippets";
import { Prisma, type Transaction } from "@/app/_server/platform/db";
import { jsonBatches } from "@/app/_server/platform/pace";
import { buildOf, prepareWhole } from "../ingest/prepare";
import { type StoredSighting, writeSightings } from "../ingest/write";
import { SIGHTINGS_A_BATCH } from "../review/retell";
import { createPart, settleParts } from "./parts";

interface Row {
  findingId: number;
  runId: number;
  isNew: boolean;
  sites: Site[];
  snippets: Snippet[];
  commit: string | null;
  target: string;
  buildId: string | null;
}

interface Stored {
  regrouping: Regrouping;
  /** The finding of each part. The first is the stored one. */
  ids: number[];
}

function readRows(tx: Transaction, where: Prisma.Sql): Promise<Row[]> {
  return tx.$queryRaw<Row[]>`
    SELECT s.finding_id AS "findingId", s.run_id AS "runId", s.is_new AS "isNew", s.sites, s.snippets,
      r.commit, r.target, r.build_id AS "buildId"
    FROM (SELECT * FROM sightings WHERE ${where} ORDER BY finding_id DESC, run_id DESC LIMIT ${SIGHTINGS_A_BATCH}) s
    JOIN runs r ON r.id = s.run_id ORDER BY s.finding_id DESC, s.run_id DESC`;
}

/** The sightings that fit, a few at a time, each finding's from its newest to its oldest. */
async function* rowsWhere(tx: Transaction, where: Prisma.Sql): AsyncGenerator<Row[]> {
  for (let rows = await readRows(tx, where); rows.length > 0;) {
    yield rows;
    const { findingId, runId } = rows.at(-1)!;
    rows = await readRows(tx, Prisma.sql`${where} AND (finding_id, run_id) < (${findingId}::int, ${runId}::int)`);
  }
}

export async function regroupFindings(tx: Transaction, projectId: number, ids: number[]): Promise<void> {
  const stored = await rekey(tx, ids);
  await tx.site.deleteMany({ where: { findingId: { in: ids } } });
  for await (const rows of rowsWhere(tx, Prisma.sql`finding_id = ANY(${ids}::int[])`)) {
    await rewrite(tx, rows, stored);
  }
  await detachSplits(tx, ids);
  const divided = [...stored.values()].map((finding) => finding.ids).filter((parts) => parts.length > 1);
  await settleParts(tx, projectId, divided);
}

/** The bug that a finding shows is the one that keeps its id. */
async function rekey(tx: Transaction, ids: number[]): Promise<Map<number, Stored>> {
  const stored = new Map<number, Stored>();
  const keys: (Keys & { id: number })[] = [];
  const isShown = Prisma.sql`(finding_id, run_id) IN (SELECT id, shown_run_id FROM findings WHERE id = ANY(${ids}::int[]))`;
  for await (const rows of rowsWhere(tx, isShown)) {
    for (const { findingId: id, sites, snippets, commit } of rows) {
      const shown = groupSites(sites.slice(0, 1), snippets)[0]!;
      stored.set(id, { regrouping: new Regrouping(shown, commit), ids: [id] });
      keys.push({ id, ...shown.anchor.keys });
    }
  }
  for (const batch of jsonBatches(keys)) {
    await tx.$executeRaw`
      UPDATE findings f SET (fingerprint_version, fingerprint, trace, excerpt) =
        (${FINGERPRINT_VERSION}, n.fingerprint, n.trace, n.excerpt)
      FROM json_populate_recordset(null::findings, ${batch}::json) n WHERE f.id = n.id`;
  }
  return stored;
}

async function rewrite(tx: Transaction, rows: Row[], stored: Map<number, Stored>): Promise<void> {
  const sightings = new Map<number, StoredSighting[]>();
  for (const row of rows) {
    const { regrouping, ids } = stored.get(row.findingId)!;
    const snippetAt = indexSnippets(row.snippets);
    for (const [part, whole] of regrouping.sort(groupSites(row.sites, snippetAt), row.commit)) {
      const bug = prepareWhole(whole, snippetAt);
      const id = (ids[part] ??= await createPart(tx, row.findingId, row.runId, bug.face));
      const sighting = { run: { id: row.runId, build: buildOf(row) }, bug, isNew: row.isNew && part === 0 };
      sightings.set(id, [sighting, ...(sightings.get(id) ?? [])]);
    }
  }
  await tx.$executeRaw`
    DELETE FROM sightings WHERE (finding_id, run_id) IN (
      SELECT * FROM unnest(${rows.map((row) => row.findingId)}::int[], ${rows.map((row) => row.runId)}::int[]))`;
  await writeSightings(tx, [...sightings]);
}

/** What a person split off, and is now told apart by its frames, needs its rule no more. It is younger than its source. */
async function detachSplits(tx: Transaction, ids: number[]): Promise<void> {
  await tx.$executeRaw`
    UPDATE findings f SET split_from_id = NULL, split_rule = NULL FROM findings source
    WHERE f.id = ANY(${ids}::int[]) AND source.id = f.split_from_id AND source.fingerprint <> f.fingerprint`;
}
