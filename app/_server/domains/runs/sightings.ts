import type { Location } from "@/core/schema/upload";
import type { Review } from "@/core/vocabulary";
import { getDb, Prisma } from "@/app/_server/platform/db";
import { locationOf } from "../findings/location";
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

/** What a run saw, the findings that it was first to see on top. */
export async function listRunFindings(runId: number, slice: Slice): Promise<RunFinding[]> {
  const sightings = await getDb().sighting.findMany({
    where: { runId },
    select: {
      count: true,
      isNew: true,
      finding: {
        select: {
          id: true,
          title: true,
          file: true,
          line: true,
          review: true,
          mergedInto: { select: { review: true } },
        },
      },
    },
    orderBy: [{ isNew: "desc" }, { findingId: "asc" }],
    ...slice,
  });
  const suppressed = await getDb().$queryRaw<{ id: number }[]>`
    SELECT s.finding_id AS id FROM sightings s
    WHERE s.run_id = ${runId} AND s.finding_id = ANY(${sightings.map(({ finding }) => finding.id)}::int[])
      AND ${sightingIsSuppressed("s.finding_id", "s.run_id")}`;
  return sightings.map(({ finding: { file, line, review, mergedInto, ...finding }, ...seen }) => ({
    ...finding,
    ...seen,
    runId,
    suppressed: suppressed.some(({ id }) => id === finding.id),
    review: (mergedInto?.review ?? review) as Review,
    location: locationOf({ file, line }),
  }));
}

/** How many findings these runs saw between them, and how many of those the board had not seen before. */
export async function countFindings(runIds: number[]): Promise<{ total: number; fresh: number }> {
  const count = (isNew?: true) =>
    getDb().finding.count({ where: { sightings: { some: { runId: { in: runIds }, isNew } } } });
  const [total, fresh] = await Promise.all([count(), count(true)]);
  return { total, fresh };
}
