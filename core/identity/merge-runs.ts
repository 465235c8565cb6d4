import { groupBy } from "../base/group";
import type { Bug } from "./bugs";
import { followBugs } from "./follow";

const byFingerprint = (bugs: readonly Bug[]): Map<string, Bug[]> => groupBy(bugs, (bug) => bug.fingerprint);

/** The distinct bugs of several runs at one commit, as a board would count them. */
export function mergeBugs(runs: readonly (readonly Bug[])[]): Bug[] {
  const merged: Bug[] = [];
  for (const bugs of runs) {
    const earlier = byFingerprint(merged);
    const continued = new Map<Bug, Bug | undefined>();
    for (const [fingerprint, seen] of byFingerprint(bugs)) {
      const known = earlier.get(fingerprint) ?? [];
      const matches = followBugs(
        known.map(({ anchor }) => ({ anchor, commit: null })),
        seen.map(({ anchor }) => anchor),
        null,
      );
      seen.forEach((bug, i) => continued.set(bug, known[matches[i] ?? -1]));
    }
    for (const bug of bugs) {
      const same = continued.get(bug);
      if (same) Object.assign(same, { count: same.count + bug.count, sites: same.sites.concat(bug.sites) });
      else merged.push({ ...bug });
    }
  }
  return merged;
}
