import { fileName } from "../base/symbols";
import { EVERY_TEST, type Suite } from "../schema/suite";
import { bareNameOf } from "../suites/on-stack";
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
  /** Present if it checked all of its tests but these. */
  suite?: Pick<Suite, "uncleared"> | null;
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

const unclearedNames = new WeakMap<string[], Set<string | undefined>>();

/** Whether a run checked these tests to their ends, whatever became of its others. With none, all of them count. */
export function clears(run: Run, tests: readonly string[]): boolean {
  const uncleared = run.suite?.uncleared;
  if (!uncleared || tests.length === 0) return isWhole(run);
  let names = unclearedNames.get(uncleared);
  if (!names) unclearedNames.set(uncleared, (names = new Set(uncleared.flatMap(namesOf))));
  return !tests.some((test) => [test, ...groupsOf(test)].some((name) => names.has(name)));
}

/** A stack names a test with no folder, class or parameters, and that name stands for all of its instances. */
const namesOf = (name: string): (string | undefined)[] => [
  name,
  name.endsWith(".py") ? fileName(name) : bareNameOf(name),
];

/** What may be skipped, or fail to load, as a whole. Nothing then names the tests in it. */
function groupsOf(test: string): string[] {
  const ends = test.includes(".py::") ? [...test.matchAll(/\/|::/g)] : [];
  return [EVERY_TEST, ...ends.map(({ index }) => test.slice(0, index))];
}

/** As `--shard` takes it. Null for a run of the whole target. */
export const shardOf = ({ shardIndex, shardCount }: Pick<Run, "shardIndex" | "shardCount">): string | null =>
  shardCount ? `${shardIndex}/${shardCount}` : null;

type Timed = Pick<Run, "id" | "startedAt" | "durationMs">;

export const byStart = (a: Timed, b: Timed): number => a.startedAt - b.startedAt || a.id - b.id;

export const startsAfter = (later: Timed, earlier: Timed): boolean =>
  byStart(later, earlier) > 0 && later.startedAt >= earlier.startedAt + (earlier.durationMs ?? 0);
