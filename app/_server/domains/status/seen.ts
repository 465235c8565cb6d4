// What some runs of one commit saw, and how each of those findings stands with that commit.
import type { Revision } from "@/core/evidence/history";
import { gates, isKnown, type Standing } from "@/core/evidence/known";
import type { Status } from "@/core/schema/vocabulary";
import { Prisma, type Transaction } from "@/app/_server/platform/db";
import { sightingIsSuppressed } from "../suppressions/sql";
import { MODIFIED } from "./runs";

export interface SeenFinding extends Pick<Standing, "review"> {
  id: number;
  /** The last of the runs that saw it. */
  runId: number;
  status: Status;
  suppressed: boolean;
  gates: boolean;
}

const inMs = (time: Prisma.Sql): Prisma.Sql => Prisma.sql`round(date_part('epoch', ${time}) * 1000)`;

/** The columns of a `Standing`, from the finding of this name. */
export function standingColumns(name: string): Prisma.Sql {
  const f = Prisma.raw(name);
  return Prisma.sql`${f}.spans, ${f}.review, ${inMs(Prisma.sql`${f}.reviewed_at`)} AS "reviewedAt"`;
}

type Row = Omit<SeenFinding, "gates"> & Standing & { modified: boolean; committedAt: number | null; startedAt: number };

/** Oldest first, with merged ones as one. `revision` is the default branch's at that commit, if it has one. */
export async function findingsSeenBy(
  tx: Transaction,
  runIds: number[],
  revision: Revision | null,
  except: number[] = [],
): Promise<SeenFinding[]> {
  if (runIds.length === 0) return [];
  const rows = await tx.$queryRaw<Row[]>`
    SELECT f.id, max(s.run_id) AS "runId", f.status, ${standingColumns("f")},
      bool_and(${sightingIsSuppressed("s.finding_id", "s.run_id")}) AS suppressed, bool_and(${MODIFIED}) AS modified,
      ${inMs(Prisma.sql`max(r.committed_at)`)} AS "committedAt", ${inMs(Prisma.sql`max(r.started_at)`)} AS "startedAt"
    FROM sightings s JOIN runs r ON r.id = s.run_id
    JOIN findings own ON own.id = s.finding_id
    JOIN findings f ON f.id = coalesce(own.merged_into_id, own.id)
    WHERE s.run_id = ANY(${runIds}::int[]) AND s.finding_id <> ALL(${except}::int[]) AND f.id <> ALL(${except}::int[])
    GROUP BY f.id ORDER BY f.id`;
  return rows.map((row) => {
    const { id, runId, status, review, suppressed } = row;
    const known = isKnown(row, { ...row, revision: row.modified ? null : revision });
    return { id, runId, status, review, suppressed, gates: gates({ review, suppressed, known }) };
  });
}

/** What earlier tries of an upload's runs saw at the same commit, and which still gates. A retry does not take it away. */
export async function seenByEarlierTries(
  tx: Transaction,
  uploadId: number,
  revision: Revision | null,
  except: number[],
): Promise<SeenFinding[]> {
  const earlier = await tx.$queryRaw<{ id: number }[]>`
    WITH own AS MATERIALIZED (SELECT * FROM runs r WHERE upload_id = ${uploadId} AND NOT ${MODIFIED}),
    before AS MATERIALIZED (
      SELECT * FROM runs r WHERE (project_id, commit) = (SELECT project_id, commit FROM own LIMIT 1)
        AND upload_id <> ${uploadId} AND finding_count > 0 AND NOT ${MODIFIED})
    SELECT DISTINCT b.id FROM before b JOIN own USING (target, tool)
    WHERE (b.gpu, b.shard_index, b.rank_index) IS NOT DISTINCT FROM (own.gpu, own.shard_index, own.rank_index)`;
  const ids = earlier.map(({ id }) => id);
  return (await findingsSeenBy(tx, ids, revision, except)).filter((finding) => finding.gates);
}
