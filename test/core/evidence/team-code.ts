// The team's code: its bugs, its tests, and which of them truly shows which.
import type { Kind } from "@/core/schema/kinds";

/** The tests of a process run in this order, so a fault in one may hide those after it. */
export const TESTS = [0, 1, 2];

export interface Bug {
  name: string;
  kind: Kind;
  target: string;
  /** Those that reach it. */
  tests: number[];
  /** The rank that shows it, and the fewest ranks with which it does. */
  rank: number;
  ranks: number;
  /** The only kind of GPU that shows it, if there is one. */
  gpu: string | null;
  steady: boolean;
  /** Whether its reports name no test. It then has only one. */
  nameless: boolean;
}

/** `Hopper` skips itself on any other GPU, and `first rank` or `second rank` in any other rank. */
export type Fate = "runs" | "skipped" | "deselected" | "removed" | "Hopper" | "first rank" | "second rank";

export interface Code {
  commit: string | null;
  at: number;
  bugs: Set<Bug>;
  /** Fixed for the first of their two tests, or else for all but the largest launch. */
  halfFixed: Set<Bug>;
  tests: { name: string; fate: Fate }[];
  /** A test that fails for no bug's sake, before it reaches any. */
  failing: { target: string; test: number } | null;
}

export interface Setup {
  target: string;
  gpu: string | null;
  /** The one test that a filter leaves. */
  only: number | null;
  leaks: boolean;
  /** How many ranks or shards it has. */
  parts: number;
}

export const MOST_RANKS = 3;
export const hasRanks = (target: string) => target === "mpi" || target === "logs";

/** Whether a test would meet a bug of this code if it ran. */
export function reaches(code: Code, { target, gpu, parts }: Setup, bug: Bug, test: number) {
  if (!code.bugs.has(bug) || bug.target !== target || (bug.gpu ?? gpu) !== gpu) return false;
  if (!bug.tests.includes(test) || code.tests[test].fate === "removed") return false;
  if (target === "mpi" && parts < bug.ranks) return false;
  return !code.halfFixed.has(bug) || (bug.tests.length > 1 ? test !== bug.tests[0] : parts === MOST_RANKS);
}

export function isSkipped({ tests }: Code, { target, gpu }: Setup, part: number, test: number) {
  const { fate } = tests[test];
  if (fate === "first rank" || fate === "second rank")
    return hasRanks(target) && part !== (fate === "first rank" ? 0 : 1);
  return fate === "skipped" || (fate === "Hopper" && gpu === "A100");
}

/** Whether a bug stands in two codes alike, with the same tests under the same names. */
export const isAlike = (a: Code, b: Code, bug: Bug) =>
  a.bugs.has(bug) === b.bugs.has(bug) &&
  a.halfFixed.has(bug) === b.halfFixed.has(bug) &&
  bug.tests.every((test) => a.tests[test].name === b.tests[test].name);
