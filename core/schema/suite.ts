// What a run says of the tests in it.
import { z } from "zod";

const FRAMEWORKS = ["googletest", "catch2", "pytest", "ctest"] as const;
export type FrameworkName = (typeof FRAMEWORKS)[number];

export type Outcome = "passed" | "failed" | "skipped";

/** In each list of a suite's. */
export const MOST_NAMES = 100_000;
/** Among the uncleared, this stands for all of a suite. One of pytest's folders, files or classes stands for its tests. */
export const EVERY_TEST = "*";

const count = z.int32().nonnegative();
const names = z.array(z.string()).max(MOST_NAMES).optional();

export const suiteSchema = z.object({
  framework: z.enum(FRAMEWORKS),
  passed: count,
  /** With those that crashed or hung. */
  failed: count,
  skipped: count,
  /** Those that never ran, or only where the tool could show nothing. A log does not say. */
  unchecked: count.optional(),
  /** The tests that were not checked to their end. Present only if every other test of the run is known to have been. */
  uncleared: names,
  /** The tests that exist and that it did not take, whatever told it so. Another shard may have taken them. */
  leftOut: names,
  /** Present where those cannot be named: the tests that it is known to have taken. Any other may still exist. */
  only: names,
  /** With `only`: a digest of all that chose its tests. What another run with this one took, and this one lacks, is gone. */
  selection: z.string().max(100).optional(),
  /** The tests that it began and did not skip. */
  ran: names,
  /** How many more it ran, and did not run, by a summary that has no names. */
  nameless: z.object({ ran: count.max(MOST_NAMES), omitted: count.max(MOST_NAMES) }).optional(),
  /** The command's arguments that choose tests. Absent if it takes none, as a script may not. */
  choosers: z.array(z.string()).optional(),
});

export type Suite = z.infer<typeof suiteSchema>;

/** What a run says of single tests. */
export type TestLists = Pick<Suite, "uncleared" | "leftOut" | "only" | "selection" | "ran" | "nameless">;

/** "997 passed, 3 failed, 0 unchecked" */
export function describeSuite({ passed, failed, skipped, unchecked }: Suite): string {
  const counts = Object.entries({ passed, failed, skipped: skipped || undefined, unchecked });
  return counts.flatMap(([fate, count]) => (count === undefined ? [] : `${count} ${fate}`)).join(", ");
}

/** Each test of these sites, once. */
export const testsOf = (sites: readonly { tests?: string[] }[]): string[] => [
  ...new Set(sites.flatMap(({ tests = [] }) => tests)),
];

/** "A, B, C and 4 more" */
export function someOf(tests: readonly string[], write = (test: string): string => test): string {
  const shown = tests.slice(0, 3).map(write).join(", ");
  return tests.length > 3 ? `${shown} and ${tests.length - 3} more` : shown;
}
