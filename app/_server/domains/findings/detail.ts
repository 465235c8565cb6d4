import { noSuch } from "@/app/_server/platform/http/refusal";
import type { Part } from "@/core/identity/parts";
import type { Site, Snippet } from "@/core/schema/report";
import type { Review } from "@/core/schema/vocabulary";
import { type Comment, getDb, type Project, type Site as IndexedSite } from "@/app/_server/platform/db";
import { parseId } from "@/app/_server/platform/db/storable";
import { type StoredRun, typedRun } from "../runs";
import { sawAnyOf } from "../runs/sightings";
import { type FindingItem, requireFindingItem } from "./list";
import { locationOf } from "@/app/_server/platform/db/location";

const RUNS_SHOWN = 10;
const SITES_SHOWN = 20;

export interface FindingDetail {
  finding: FindingItem;
  part: Marks["part"];
  reviewed: { by: string; at: Date } | null;
  /** The sighting that the page tells. */
  shown: { run: StoredRun; sites: Site[]; snippets: Snippet[] };
  /** The newest runs that saw it. */
  sightings: (StoredRun & { count: number })[];
  /** The sites with the most reports, and how many sites there are. */
  sites: { items: BuiltSite[]; total: number };
  comments: Comment[];
  /** The findings that were merged into it. Their runs, sites and comments are among the above. */
  merged: Pick<FindingItem, "id" | "title" | "location" | "review" | "reason" | "assignee" | "trackerUrl">[];
}

/** A site, with what names its build. */
export type BuiltSite = IndexedSite & { run?: Pick<StoredRun, "buildId" | "commit" | "target"> };

async function readSighting(ids: number[], runId: number | null): Promise<FindingDetail["shown"] | null> {
  if (runId === null) return null;
  const sighting = await getDb().sighting.findFirst({
    where: { findingId: { in: ids }, runId },
    include: { run: true },
    orderBy: { findingId: "asc" },
  });
  return (
    sighting && {
      run: typedRun(sighting.run),
      sites: sighting.sites as Site[],
      snippets: sighting.snippets as Snippet[],
    }
  );
}

async function listSightings(ids: number[]): Promise<FindingDetail["sightings"]> {
  const newest = await getDb().$queryRaw<{ id: number }[]>`
    SELECT id FROM runs WHERE ${sawAnyOf(ids)} ORDER BY started_at DESC, id DESC LIMIT ${RUNS_SHOWN}`;
  const runs = await getDb().run.findMany({
    where: { id: { in: newest.map(({ id }) => id) } },
    include: { sightings: { where: { findingId: { in: ids } }, select: { count: true } } },
    orderBy: [{ startedAt: "desc" }, { id: "desc" }],
  });
  return runs.map(({ sightings, ...run }) => ({
    ...typedRun(run),
    count: sightings.reduce((sum, { count }) => sum + count, 0),
  }));
}

async function listSites(ids: number[]): Promise<FindingDetail["sites"]> {
  const where = { findingId: { in: ids } };
  const [sites, total] = await Promise.all([
    getDb().site.findMany({
      where,
      orderBy: [{ count: "desc" }, { runId: "desc" }, { key: "asc" }],
      take: SITES_SHOWN,
    }),
    getDb().site.count({ where }),
  ]);
  const runs = await getDb().run.findMany({
    where: { id: { in: sites.flatMap(({ runId }) => runId ?? []) } },
    select: { id: true, buildId: true, commit: true, target: true },
  });
  return { items: sites.map((site) => ({ ...site, run: runs.find(({ id }) => id === site.runId) })), total };
}

async function listMerged(mergedIntoId: number): Promise<FindingDetail["merged"]> {
  const decided = { review: true, reason: true, assignee: true, trackerUrl: true };
  const select = { id: true, title: true, file: true, line: true, ...decided };
  const rows = await getDb().finding.findMany({ where: { mergedIntoId }, select, orderBy: { id: "asc" } });
  return rows.map((row) => ({ ...row, id: String(row.id), location: locationOf(row), review: row.review as Review }));
}

/**
 * All that a finding's page shows. It is told by the run `runId` if that run saw it, else by its newest sighting.
 * For a merged finding, this is the detail of the one that speaks for it.
 */
export async function findFindingDetail(project: Project, id: string, runId = ""): Promise<FindingDetail | null> {
  const given = parseId(id);
  if (given === null) return null;
  const found = await getDb().finding.findFirst({
    where: { id: given, projectId: project.id },
    include: { mergedInto: true },
  });
  if (!found) return null;
  const row = found.mergedInto ?? found;
  const merged = await listMerged(row.id);
  const ids = [row.id, ...merged.map((member) => Number(member.id))];
  const [finding, asked, sightings, sites, comments] = await Promise.all([
    requireFindingItem(project, row.id),
    readSighting(ids, parseId(runId)),
    listSightings(ids),
    listSites(ids),
    getDb().comment.findMany({ where: { findingId: { in: ids } }, orderBy: { id: "asc" } }),
  ]);
  const shown = asked ?? (await readSighting([row.id], row.shownRunId));
  if (!shown) throw new Error(`finding ${row.id} has no sighting by run ${row.shownRunId}`);
  const reviewed = row.reviewedBy && row.reviewedAt ? { by: row.reviewedBy, at: row.reviewedAt } : null;
  return { finding, part: row.splitRule as Part | null, reviewed, shown, sightings, sites, comments, merged };
}

export async function requireFindingDetail(project: Project, id: string): Promise<FindingDetail> {
  const detail = await findFindingDetail(project, id);
  if (!detail) throw noSuch(project, "finding", id);
  return detail;
}

export interface Marks {
  /** Whether it is told by a sample recording. */
  sample: boolean;
  /** The reports that it was split off for. Its title and location may be those of the finding that it left. */
  part: Part | null;
}

/** Adds what the list shows beside a title. */
export async function withMarks(findings: FindingItem[]): Promise<(FindingItem & Marks)[]> {
  const rows = await getDb().$queryRaw<({ id: string } & Marks)[]>`
    SELECT f.id::text, r.source = 'sample' AS sample, f.split_rule AS part
    FROM findings f JOIN runs r ON r.id = f.shown_run_id WHERE f.id = ANY(${findings.map(({ id }) => Number(id))}::int[])`;
  const marks = new Map(rows.map((row) => [row.id, row]));
  return findings.map((finding) => ({ ...finding, sample: false, part: null, ...marks.get(finding.id) }));
}
