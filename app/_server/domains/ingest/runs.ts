import type { Prisma, Project, Transaction } from "@/app/_server/platform/db";
import { slicesOf } from "@/app/_server/platform/pace";
import { type Placed, placeRevision } from "../status/revisions";
import type { PreparedRun, UploadFacts } from "./prepare";

const RUNS_A_STEP = 100;
const IDS_A_STEP = 10_000;

/** What decides which of two sightings is the newer. Times are in milliseconds. */
export interface RunPlace {
  id: number;
  onDefaultBranch: boolean;
  commit: string | null;
  committedAt: number | null;
  startedAt: number;
}

export type StoredRun = PreparedRun & RunPlace;

/** Stores an upload's runs, and returns them in the same order with their ids. Only the default branch has revisions. */
export async function storeRuns(
  tx: Transaction,
  { project, upload, uploadId }: { project: Project; upload: UploadFacts; uploadId: number },
  runs: PreparedRun[],
): Promise<{ runs: StoredRun[]; revision: Placed | null }> {
  // A fork's pull request often comes from a branch with the default's name.
  const branch = upload.branch ?? (upload.pr === null ? project.defaultBranch : null);
  const onDefaultBranch = upload.pr === null && branch === project.defaultBranch;
  const committedAt = upload.committedAt ? plausibleTime(upload.committedAt) : null;
  const where = { projectId: project.id, uploadId, branch, onDefaultBranch, pr: upload.pr, commit: upload.commit };
  const stored = runs.map((prepared) => {
    const startedAt = plausibleTime(prepared.run.startedAt);
    return { ...prepared, id: 0, onDefaultBranch, commit: upload.commit, committedAt, startedAt };
  });
  const startedAt = stored.reduce((first, run) => Math.min(first, run.startedAt), Infinity);
  const place = { projectId: project.id, commit: upload.dirty ? null : upload.commit, committedAt, startedAt };
  const revision = onDefaultBranch ? await placeRevision(tx, place) : null;
  await assignIds(tx, "runs", stored);
  const rows = stored.map((run) => ({
    ...where,
    ...columnsOf(run),
    committedAt: committedAt === null ? null : new Date(committedAt),
    dirty: upload.dirty ?? false,
    revisionId: revision?.id,
    shardIndex: upload.shard?.index,
    shardCount: upload.shard?.count,
  }));
  for (const data of slicesOf(rows, RUNS_A_STEP)) await tx.run.createMany({ data });
  return { runs: stored, revision };
}

/** Draws ids ahead of an insert, so that rows written in batches can refer to each other. */
export async function assignIds(tx: Transaction, table: "runs" | "findings", rows: { id: number }[]): Promise<void> {
  for (const slice of slicesOf(rows, IDS_A_STEP)) {
    const [{ ids }] = await tx.$queryRaw<[{ ids: number[] }]>`
      SELECT json_agg(nextval(${`${table}_id_seq`}::regclass)) AS ids FROM generate_series(1, ${slice.length}::int)`;
    slice.forEach((row, index) => Object.assign(row, { id: ids[index] }));
  }
}

/** A node whose clock is ahead would otherwise have the newest sighting until that time comes. */
function plausibleTime(time: string): number {
  return Math.max(0, Math.min(Date.parse(time), Date.now()));
}

function columnsOf({ id, run, verdict, bugs, startedAt }: StoredRun) {
  const { target, tool, source, logName, durationMs, directory, buildId, reasons, notes } = run;
  return {
    ...{ id, target, tool, source, logName, durationMs, directory, buildId, reasons, notes },
    ...verdict,
    ...run.machine,
    startedAt: new Date(startedAt),
    filtered: run.filtered ?? false,
    reportCount: bugs.reduce((sum, bug) => sum + bug.count, 0),
    findingCount: bugs.length,
    command: run.command ?? [],
    reproduce: run.reproduce ?? [],
    exitCode: run.exit?.code,
    exitSignal: run.exit?.signal,
    counters: run.counters ?? {},
    settings: run.settings ?? {},
  } satisfies Partial<Prisma.RunCreateManyInput>;
}
