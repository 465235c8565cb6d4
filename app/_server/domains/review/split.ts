// Takes apart two bugs that the board took for one.
import type { Anchor } from "@/core/identity/anchor";
import { divideSites, type Part, PART_KINDS, partSchema, partValueOf } from "@/core/identity/parts";
import type { Site, Snippet } from "@/core/schema/report";
import type { Principal } from "../auth/principal";
import { getDb, Prisma, type Project, type Transaction } from "@/app/_server/platform/db";
import { storable } from "@/app/_server/platform/db/storable";
import { recount } from "../findings/totals";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import { buildOf, narrowBug, type PreparedBug } from "../ingest/prepare";
import { type StoredSighting, writeSightings } from "../ingest/write";
import { recordNewFindings } from "../status/events";
import { rejudge } from "../status/update";
import { shareSuppressions } from "../ingest/suppress";
import { act, record, requireRoots } from "./changes";
import { retell, SIGHTINGS_A_BATCH } from "./retell";

function readSightings(tx: Transaction, findingId: number, runId?: Prisma.IntFilter) {
  const run = { select: { id: true, target: true, commit: true, buildId: true } };
  return tx.sighting.findMany({
    where: { findingId, runId },
    include: { run },
    orderBy: { runId: "desc" },
    take: SIGHTINGS_A_BATCH,
  });
}

type Row = Awaited<ReturnType<typeof readSightings>>[number];

const bugOf = ({ anchor, snippets }: Row, sites: Site[]): PreparedBug =>
  narrowBug(anchor as Anchor, { sites, snippets: snippets as Snippet[] });

/** The ways in which a finding's newest sightings differ, each with the runs that it has. */
export async function listParts(findingId: number): Promise<(Part & { runs: number })[]> {
  const sightings = await getDb().$queryRaw<{ target: string; sites: Site[] }[]>`
    SELECT (SELECT target FROM runs WHERE id = run_id), sites FROM sightings
    WHERE finding_id = ${findingId} ORDER BY run_id DESC LIMIT ${SIGHTINGS_A_BATCH}`;
  return PART_KINDS.flatMap((by) => {
    const runs = new Map<string | null, number>();
    for (const { target, sites } of sightings) {
      const values = new Set(sites.map((site) => partValueOf(by, target, site)));
      for (const value of values) runs.set(value, (runs.get(value) ?? 0) + 1);
    }
    return runs.size < 2 ? [] : [...runs].flatMap(([value, count]) => (value ? { by, value, runs: count } : []));
  });
}

/** Moves a part of a finding's reports, past and future, to a new and unreviewed finding. Returns its id. */
export function splitFinding(project: Project, id: string, input: unknown, by: Principal): Promise<number> {
  const part = storable(validate(partSchema, input));
  return act(project, by, async (action) => {
    const { tx } = action;
    const from = (await requireRoots(action, [{ id }]))[0]?.id ?? 0;
    const to = await createSibling(tx, from, part);
    await moveSightings(tx, from, to, part);
    await shareSuppressions(tx, from, to);
    await requireSighting(tx, to, `no report of finding #${from} has that ${part.by}`);
    await requireSighting(
      tx,
      from,
      `every report of finding #${from} has that ${part.by}, so there is nothing to split it from`,
    );
    await retell(tx, [from, to], { rewritten: true });
    await recount(tx, [from, to]);
    await recordNewFindings(tx, project.id, [to]);
    await record(action, [
      { findingId: from, type: "split", detail: { other: to, part } },
      { findingId: to, type: "split", detail: { other: from } },
    ]);
    await rejudge(tx, project.id, [from, to]);
    return to;
  });
}

/** Lines move, so a split by line needs no rule: each finding follows its own line from here on. */
async function createSibling(tx: Transaction, from: number, part: Part): Promise<number> {
  const rule = part.by === "line" ? Prisma.sql`NULL, NULL` : Prisma.sql`id, ${JSON.stringify(part)}::jsonb`;
  const copied = Prisma.sql`project_id, fingerprint, fingerprint_version, on_default_branch, shown_run_id, last_run_id,
    kind, title, search, count, run_count, first_seen_at, last_seen_at`;
  const [{ id }] = await tx.$queryRaw<[{ id: number }]>`
    INSERT INTO findings (${copied}, split_from_id, split_rule)
    SELECT ${copied}, ${rule} FROM findings WHERE id = ${from} RETURNING id`;
  return id;
}

async function moveSightings(tx: Transaction, from: number, to: number, part: Part): Promise<void> {
  await tx.site.deleteMany({ where: { findingId: from } });
  let rows = await readSightings(tx, from);
  while (rows.length > 0) {
    await tx.sighting.deleteMany({ where: { findingId: from, runId: { in: rows.map(({ runId }) => runId) } } });
    const side = (name: "inside" | "outside"): StoredSighting[] =>
      rows.flatMap((row) => {
        const sites = divideSites(part, row.run.target, row.sites as Site[])[name];
        const run = { id: row.runId, build: buildOf(row.run) };
        return sites.length > 0 ? { run, bug: bugOf(row, sites), isNew: false } : [];
      });
    await writeSightings(tx, [
      [to, side("inside")],
      [from, side("outside")],
    ]);
    rows = await readSightings(tx, from, { lt: rows.at(-1)?.runId });
  }
}

async function requireSighting(tx: Transaction, findingId: number, ifNone: string): Promise<void> {
  if (!(await tx.sighting.findFirst({ where: { findingId }, select: { runId: true } })))
    throw new Refusal("invalid", ifNone);
}
