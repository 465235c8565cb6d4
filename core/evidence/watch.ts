// How many clean checks it takes before a finding that hides at times may be called gone.
import type { Sighting } from "./checks";
import { isSampled } from "./needs";

/** The accepted chance that a bug which is still there stays hidden for all the checks that call it fixed. */
const RISK = 0.05;

/** One scope that saw a finding. Each must stop seeing it. */
export interface Watch {
  /** Its latest. */
  sighting: Sighting;
  hits: number;
  /** Attempts that missed it while it was there. */
  misses: number;
  /** Whole checks of the revisions after its last hit. */
  clean: number;
  /** Whether it has come back once after a fix, and was believed. */
  returned: boolean;
}

export const newWatch = (sighting: Sighting): Watch => ({ sighting, hits: 0, misses: 0, clean: 0, returned: false });

/** The least n for which (1 - hit rate)^n is within RISK. A sampling detector is charged one miss that it has not made yet. */
export function cleanChecksNeeded({ sighting, hits, ...watch }: Watch): number {
  const misses = watch.misses + (isSampled(sighting.scope, sighting) ? 1 : 0);
  if (misses === 0) return 1;
  return Math.max(2, Math.ceil(Math.log(RISK) / Math.log(misses / (hits + misses))));
}

export const isClear = (watch: Watch): boolean => watch.clean >= cleanChecksNeeded(watch);

/** The watch after a revision at which its scope saw the finding. */
export function afterHits(watch: Watch, hits: number, misses: number): Watch {
  const after = afterGap(watch);
  return { ...after, hits: after.hits + hits, misses: after.misses + misses, clean: 0 };
}

/**
 * Settles the clean checks before a new hit. A steady finding that comes back once has regressed, and they were no
 * misses; one that keeps coming back is flaky. Checks past those that fixed it never count, or a year of clean ones
 * would make a regression look too rare to be fixed again.
 */
function afterGap(watch: Watch): Watch {
  if (watch.clean === 0) return watch;
  if (isClear(watch) && watch.misses === 0 && !watch.returned) return { ...watch, returned: true };
  const excused = watch.returned && watch.misses === 0 ? 1 : 0;
  return { ...watch, misses: watch.misses + excused + Math.min(watch.clean, cleanChecksNeeded(watch)) };
}
