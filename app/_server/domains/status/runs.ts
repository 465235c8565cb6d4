// Stored runs, as core/evidence takes them.
import type { Revision } from "@/core/evidence/history";
import { isModified, type Origin } from "@/core/evidence/place";
import type { Run } from "@/core/evidence/run";
import { programOf } from "@/core/evidence/scope";
import { Prisma, type Transaction } from "@/app/_server/platform/db";

type Derived = "program" | "modified" | "startedAt";
type Columns = Omit<Run, Derived> & Pick<Origin, "dirty" | "proof"> & { command: string[]; directory: string | null };

const derive = (row: Pick<Columns, "target" | "command" | "directory" | "dirty" | "proof">) => ({
  program: programOf(row.target, row.command[0], row.directory),
  modified: isModified(row),
});

export function evidenceRun<Row extends Columns & { startedAt: Date }>(row: Row): Omit<Row, "startedAt"> & Run {
  return { ...row, ...derive(row), startedAt: row.startedAt.getTime() };
}

/** `isModified`, for a run named `r`. */
export const MODIFIED = Prisma.sql`(r.dirty AND r.proof <> 'ci')`;

export interface LoadedRun extends Run, Pick<Origin, "commit"> {
  onDefaultBranch: boolean;
  /** The default branch's revision that it ran, for whichever branch. */
  revision: Revision | null;
}

/** Runs that were set up alike and ended alike. A target has thousands, and a row for each would double the time. */
interface Batch extends Omit<Columns, "id" | "uploadId" | "durationMs"> {
  onDefaultBranch: boolean;
  /** `BatchedRun[]` as JSON. */
  runs: string;
}

type BatchedRun = [
  id: number,
  uploadId: number,
  startedAt: number,
  durationMs: number | null,
  commit: string | null,
  revisionId: number | null,
  revisionAt: number,
];

/** The runs whose ids a subquery selects. To judge a finding by them takes `readTestLists`. */
export async function loadRuns(tx: Transaction, ids: Prisma.Sql): Promise<LoadedRun[]> {
  const batches = await tx.$queryRaw<Batch[]>`
    SELECT r.target, r.former_target AS "formerTarget", r.command[1:1] AS command, r.directory, r.tool, r.gpu, r.toolkit,
      r.settings, r.narrowing, r.filtered, r.complete, r.faulted, r.dirty, r.proof, r.log_name AS "logName",
      r.shard_index AS "shardIndex", r.shard_count AS "shardCount", r.rank_index AS "rankIndex",
      r.rank_count AS "rankCount", r.on_default_branch AS "onDefaultBranch",
      jsonb_strip_nulls(jsonb_build_object('uncleared', r.suite -> 'uncleared', 'leftOut', r.suite -> 'leftOut',
        'only', r.suite -> 'only', 'selection', r.suite -> 'selection', 'roster', r.suite -> 'roster',
        'digest', r.suite -> 'digest')) AS suite,
      json_agg(json_build_array(r.id, r.upload_id, round(date_part('epoch', r.started_at) * 1000), r.duration_ms,
        r.commit, v.id, round(date_part('epoch', v.at) * 1000)))::text AS runs
    FROM runs r LEFT JOIN revisions v ON v.id = coalesce(r.revision_id, (
      SELECT id FROM revisions WHERE project_id = r.project_id AND commit = r.commit AND NOT ${MODIFIED}))
    WHERE r.id = ANY(ARRAY(${ids}))
    GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21`;
  return batches.flatMap(runsOf).sort((a, b) => a.id - b.id);
}

function runsOf({ runs, ...row }: Batch): LoadedRun[] {
  const alike = { ...row, ...derive({ ...row, command: row.command ?? [] }) };
  return (JSON.parse(runs) as BatchedRun[]).map(([id, uploadId, startedAt, durationMs, commit, revisionId, at]) => {
    const revision = revisionId === null ? null : { id: revisionId, at };
    return { id, uploadId, startedAt, durationMs, commit, revision, ...alike };
  });
}
