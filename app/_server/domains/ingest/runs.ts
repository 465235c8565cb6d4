import type { Revision } from "@/core/evidence/history";
import { isModified, type Place, placeOf, proofOf } from "@/core/evidence/place";
import type { Prisma, Project, Transaction } from "@/app/_server/platform/db";
import { slicesOf } from "@/app/_server/platform/pace";
import { storeTestLists } from "../runs/test-lists";
import { findRevision, type Placed, placeRevision } from "../status/revisions";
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

export type StoredRun = PreparedRun & RunPlace & { place: Place };

export interface StoredRuns {
  /** In the upload's order. */
  runs: StoredRun[];
  /** Set when they are the default branch's. */
  placed: Placed | null;
  /** Set when they ran one of that branch's revisions, for whichever branch. */
  revision: Revision | null;
}

export async function storeRuns(
  tx: Transaction,
  { project, upload, uploadId }: { project: Project; upload: UploadFacts; uploadId: number },
  runs: PreparedRun[],
): Promise<StoredRuns> {
  const { id: projectId, defaultBranch } = project;
  const { branch, pr, commit, dirty = false } = upload;
  const origin = { branch, pr, commit, dirty, proof: proofOf(upload) };
  const withCommit = { where: { projectId, commit: { not: null } }, select: { id: true } };
  const hadCommit = commit === null && (await tx.run.findFirst(withCommit)) !== null;
  const committedAt = upload.committedAt ? plausibleTime(upload.committedAt) : null;
  const stored = runs.map((prepared) => {
    const place = placeOf({ ...origin, named: prepared.run.named ?? null }, { defaultBranch, hadCommit });
    const startedAt = plausibleTime(prepared.run.startedAt);
    return { ...prepared, id: 0, place, onDefaultBranch: place === "default", commit, committedAt, startedAt };
  });
  const own = stored.filter(({ onDefaultBranch }) => onDefaultBranch);
  const startedAt = own.reduce((first, run) => Math.min(first, run.startedAt), Infinity);
  const placed = own.length > 0 ? await placeRevision(tx, { projectId, commit, committedAt, startedAt }) : null;
  await assignIds(tx, "runs", stored);
  const rows = stored.map((run) => ({
    ...{ projectId, uploadId, ...origin },
    ...columnsOf(run),
    committedAt: committedAt === null ? null : new Date(committedAt),
    onDefaultBranch: run.onDefaultBranch,
    revisionId: run.onDefaultBranch ? placed?.id : null,
    shardIndex: upload.shard?.index,
    shardCount: upload.shard?.count,
  }));
  for (const data of slicesOf(rows, RUNS_A_STEP)) await tx.run.createMany({ data });
  await storeTestLists(tx, stored);
  if (placed) return { runs: stored, placed, revision: { id: placed.id, at: placed.at } };
  return { runs: stored, placed, revision: isModified(origin) ? null : await findRevision(tx, projectId, commit) };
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

function columnsOf({ id, run, tests, verdict, bugs, startedAt }: StoredRun) {
  const { target, tool, source, logName, durationMs, directory, buildId, reasons, notes } = run;
  return {
    ...{ id, target, tool, source, logName, durationMs, directory, buildId, reasons, notes },
    ...verdict,
    ...run.machine,
    startedAt: new Date(startedAt),
    filtered: run.filtered ?? Object.keys(run.narrowing ?? {}).length > 0,
    // A sender that says whether the target was named would have said what narrowed the run.
    narrowing: run.narrowing ?? (run.named === undefined ? undefined : {}),
    named: run.named,
    formerTarget: run.formerTarget,
    rankIndex: run.rank?.index,
    rankCount: run.rank?.count,
    reportCount: bugs.reduce((sum, bug) => sum + bug.count, 0),
    findingCount: bugs.length,
    command: run.command ?? [],
    reproduce: run.reproduce ?? [],
    exitCode: run.exit?.code,
    exitSignal: run.exit?.signal,
    counters: run.counters ?? {},
    settings: run.settings ?? {},
    suite: tests.suite,
  } satisfies Partial<Prisma.RunCreateManyInput>;
}
