import type { Suite } from "../schema/suite";
import { isAmong } from "../suites/among";
import type { Roster } from "../suites/roster";
import type { Scope } from "./scope";

/** What the model knows of a run. Times are in milliseconds. */
export interface Run extends Scope {
  id: number;
  uploadId: number;
  startedAt: number;
  durationMs: number | null;
  toolkit: string | null;
  /** Whether the tool saw the program to its end and showed all that it found. */
  complete: boolean;
  faulted: boolean;
  suite?: (Pick<Suite, "uncleared" | "leftOut" | "only" | "selection"> & { roster?: Roster }) | null;
  /** Whether it ran changes that are not in its commit. */
  modified: boolean;
  /** The file that it was imported from. */
  logName: string | null;
  shardIndex: number | null;
  shardCount: number | null;
  rankIndex: number | null;
  rankCount: number | null;
}

/** Whether a run checked all of its scope. A device fault leaves the rest of its test unchecked. */
export const isWhole = ({ complete, faulted }: Pick<Run, "complete" | "faulted">): boolean => complete && !faulted;

/** Whether a run checked these tests to their ends if it took them, whatever became of its others. With none, all count. */
export function clears(run: Run, tests: readonly string[]): boolean {
  const uncleared = run.suite?.uncleared;
  return uncleared && tests.length > 0 ? !tests.some((test) => isAmong(uncleared, test)) : isWhole(run);
}

/** Whether a test that an earlier run took, and of which this one has no word, is gone. */
export const tellsGone = ({ suite }: Run, earlier?: Run): boolean =>
  !suite?.only || (suite.selection !== undefined && suite.selection === earlier?.suite?.selection);

/** Whether a run took this test of an earlier run's, or would have if it still existed. */
export function takes(run: Run, test: string, earlier?: Run): boolean {
  const { leftOut, only } = run.suite ?? {};
  return !(leftOut && isAmong(leftOut, test)) && (tellsGone(run, earlier) || isAmong(only ?? [], test));
}

/** As `--shard` takes it. Null for a run of the whole target. */
export const shardOf = ({ shardIndex, shardCount }: Pick<Run, "shardIndex" | "shardCount">): string | null =>
  shardCount ? `${shardIndex}/${shardCount}` : null;

type Timed = Pick<Run, "id" | "startedAt" | "durationMs">;

export const byStart = (a: Timed, b: Timed): number => a.startedAt - b.startedAt || a.id - b.id;

export const startsAfter = (later: Timed, earlier: Timed): boolean =>
  byStart(later, earlier) > 0 && later.startedAt >= earlier.startedAt + (earlier.durationMs ?? 0);
