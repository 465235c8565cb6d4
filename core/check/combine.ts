// Which of a pull request's runs speak for it.
import { groupBy } from "../group";
import type { MissingShards } from "./check";

/** A stored run has these fields. */
export interface Try {
  id: number;
  uploadId: number;
  commit: string | null;
  committedAt: Date | null;
  startedAt: Date;
  durationMs: number | null;
  target: string;
  tool: string | null;
  gpu: string | null;
  toolkit: string | null;
  settings: Record<string, string>;
  complete: boolean;
  filtered: boolean;
  dirty: boolean;
  shardIndex: number | null;
  shardCount: number | null;
}

const byStart = (a: Pick<Try, "id" | "startedAt">, b: Pick<Try, "id" | "startedAt">): number =>
  a.startedAt.getTime() - b.startedAt.getTime() || a.id - b.id;

/** Whether two names are of one commit, which either may abbreviate. */
export function isSameCommit(a: string | null, b: string | null): boolean {
  if (a === b) return true;
  if (!a || !b || !/^[0-9a-f]{7,}$/i.test(a) || !/^[0-9a-f]{7,}$/i.test(b)) return false;
  const length = Math.min(a.length, b.length);
  return a.slice(0, length).toLowerCase() === b.slice(0, length).toLowerCase();
}

/**
 * The commit to report on: the forge's head if it has runs, even after a forced push to an older one. Otherwise the
 * newest by its own time, and then by when its first run started, which no late upload or re-run moves forward.
 */
export function newestCommit(
  runs: Pick<Try, "id" | "commit" | "committedAt" | "startedAt">[],
  head: string | undefined,
): string | null {
  if (head && runs.some(({ commit }) => isSameCommit(commit, head))) return head;
  const seen = new Set<string | null>();
  let newest: (typeof runs)[number] | undefined;
  for (const run of runs.toSorted(byStart)) {
    if (seen.has(run.commit)) continue;
    seen.add(run.commit);
    if (!run.committedAt || !newest?.committedAt || run.committedAt >= newest.committedAt) newest = run;
  }
  return newest?.commit ?? null;
}

/** One commit's runs, less those that were tried again. The runs of one upload, such as ranks' logs, all count. */
export function lastTries<Run extends Try>(runs: Run[]): Run[] {
  return [...groupBy(runs.toSorted(byStart), (run) => run.target).values()].flatMap((tries) =>
    tries.filter((run, index) => !tries.slice(index + 1).some((later) => replaces(later, run))),
  );
}

function replaces(later: Try, earlier: Try): boolean {
  if (later.uploadId === earlier.uploadId || (later.filtered && !earlier.filtered)) return false;
  // A fix that someone tries out is not in the commit.
  if (later.dirty && !earlier.dirty) return false;
  // Runs that overlap are ranks or parallel jobs, each with an agent of its own.
  if (!startsAfter(later, earlier)) return false;
  if (later.shardCount === earlier.shardCount && later.shardIndex !== earlier.shardIndex) return false;
  const setup = setupOf(later);
  // A try that failed early may not have learned its tool or its GPU.
  return setupOf(earlier).every((part, i) => part === setup[i] || (part === null && !earlier.complete));
}

export function startsAfter(later: Try, earlier: Try): boolean {
  return later.startedAt.getTime() >= earlier.startedAt.getTime() + (earlier.durationMs ?? 0);
}

/** What decides which bugs a run can see. Settings count, or a plain run would hide what --leak-check found. */
function setupOf({ tool, gpu, toolkit, settings }: Try): (string | null)[] {
  const flags = Object.entries(settings).sort();
  return [tool, gpu, toolkit, flags.length > 0 ? JSON.stringify(flags) : null];
}

/** Each tool that ran in shards has to have run in all of them. A log that names no tool may be any tool's. */
export function missingShards(runs: Try[]): MissingShards[] {
  const sets = new Map<string, { tool: string | null; count: number }>();
  for (const { tool, shardCount: count } of runs) if (count !== null) sets.set(`${tool} ${count}`, { tool, count });
  const all = [...sets.values()];
  return all
    .filter(({ tool, count }) => tool !== null || !all.some((other) => other.count === count && other.tool !== null))
    .map(({ tool, count }) => {
      const arrived = runs.filter((run) => run.shardCount === count && (run.tool === null || run.tool === tool));
      const present = new Set(arrived.map(({ shardIndex }) => shardIndex));
      const indexes = Array.from({ length: count }, (_, i) => i + 1).filter((index) => !present.has(index));
      return { tool, count, indexes };
    })
    .filter(({ indexes }) => indexes.length > 0);
}
