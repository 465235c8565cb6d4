// Whether two names are of one commit, and which of a pull request's commits speaks for it.

/** A stored run has these fields. */
interface Try {
  id: number;
  commit: string | null;
  committedAt: Date | null;
  startedAt: Date;
}

const byStart = (a: Try, b: Try): number => a.startedAt.getTime() - b.startedAt.getTime() || a.id - b.id;

/** As git abbreviates one. */
export const SHORTEST_HASH = 7;

/** Whether two names are of one commit, which either may abbreviate. */
export function isSameCommit(a: string | null, b: string | null): boolean {
  if (a === b) return true;
  if (!a || !b || !/^[0-9a-f]+$/i.test(a + b)) return false;
  const length = Math.min(a.length, b.length);
  return length >= SHORTEST_HASH && a.slice(0, length).toLowerCase() === b.slice(0, length).toLowerCase();
}

/**
 * The commit to report on: the forge's head if it has runs, even after a forced push to an older one. Otherwise the
 * newest by its own time, and then by when its first run started, which no late upload or re-run moves forward.
 */
export function newestCommit(runs: Try[], head: string | undefined): string | null {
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
