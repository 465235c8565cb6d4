import type { Location } from "@/core/schema/upload";
import type { Review } from "@/core/schema/vocabulary";
import { getDb, Prisma } from "@/app/_server/platform/db";
import { locationOf } from "@/app/_server/platform/db/location";
import { sightingIsSuppressed } from "../suppressions/sql";
import type { Slice } from ".";

/** A condition on `runs`. An array keeps it to lookups by key, where a join would read every run. */
export const sawAnyOf = (findingIds: number[]): Prisma.Sql =>
  Prisma.sql`id = ANY(ARRAY(SELECT run_id FROM sightings WHERE finding_id = ANY(${findingIds}::int[])))`;

/** A finding as one run saw it. */
export interface RunFinding {
  id: number;
  runId: number;
  title: string;
  location: Location | null;
  review: Review;
  /** Reports in this run. */
  count: number;
  isNew: boolean;
  suppressed: boolean;
}

/**
 * The sightings of these runs, as a subquery, with `id` for the finding that the list shows. Every number of a run's
 * findings counts those ids, so it follows merges and splits.
 */
const seenBy = (runIds: number[]): Prisma.Sql => Prisma.sql`(
  SELECT coalesce(m.merged_into_id, s.finding_id) AS id, s.finding_id, s.run_id, s.count, s.is_new
  FROM sightings s LEFT JOIN findings m ON m.id = s.finding_id AND m.merged_into_id IS NOT NULL
  WHERE s.run_id = ANY(${runIds}::int[]))`;

/** For a row of `seenBy` named `seen`. A finding is not new if another that it is merged with came earlier. */
const IS_NEW = Prisma.sql`seen.is_new AND NOT EXISTS (
  SELECT FROM findings kin WHERE (kin.id = seen.id OR kin.merged_into_id = seen.id) AND kin.id <> seen.finding_id
    AND (SELECT min(run_id) FROM sightings WHERE finding_id = kin.id) < seen.run_id)`;

type Row = Omit<RunFinding, "location" | "runId"> & { file: string | null; line: number | null };

/** What a run saw, the findings that it was first to see on top. */
export async function listRunFindings(runId: number, { skip, take }: Slice): Promise<RunFinding[]> {
  const rows = await getDb().$queryRaw<Row[]>`
    SELECT page.*, f.title, f.file, f.line, f.review FROM (
      SELECT seen.id, sum(seen.count) AS count, bool_or(${IS_NEW}) AS "isNew",
        bool_and(${sightingIsSuppressed("seen.finding_id", "seen.run_id")}) AS suppressed
      FROM ${seenBy([runId])} seen GROUP BY 1 ORDER BY "isNew" DESC, 1 OFFSET ${skip} LIMIT ${take}) page
    JOIN findings f USING (id) ORDER BY "isNew" DESC, id`;
  return rows.map(({ file, line, ...finding }) => ({ ...finding, runId, location: locationOf({ file, line }) }));
}

/** How many findings each of these runs saw. One that saw none is left out. */
export async function findingCounts(runIds: number[]): Promise<Map<number, number>> {
  const rows = await getDb().$queryRaw<{ runId: number; total: number }[]>`
    SELECT run_id AS "runId", count(DISTINCT id)::int AS total FROM ${seenBy(runIds)} seen GROUP BY 1`;
  return new Map(rows.map(({ runId, total }) => [runId, total]));
}

/** How many findings these runs saw between them, and how many of those the board had not seen before. */
export async function countFindings(runIds: number[]): Promise<{ total: number; fresh: number }> {
  const [counts] = await getDb().$queryRaw<[{ total: number; fresh: number }]>`
    SELECT count(DISTINCT id)::int AS total, count(DISTINCT id) FILTER (WHERE ${IS_NEW})::int AS fresh
    FROM ${seenBy(runIds)} seen`;
  return counts;
}
