/** The state of pairing one run's bugs with known ones, which each way of following a bug works on. */
import { groupBy } from "../base/group";
import { align, compareLines, type Judge, type Placed } from "./align";
import type { Anchor } from "./anchor";

export interface KnownBug {
  anchor: Anchor;
  /** The commit that the anchor was taken at. */
  commit: string | null;
  /** Set to list one finding with several anchors, say from two branches. It is matched once at most. */
  id?: string | number;
  /** Set for a finding that was dismissed and is fixed. Only its very lines are it again, so it excuses no other bug. */
  exactOnly?: boolean;
}

export interface Seen extends Placed {
  anchor: Anchor;
  index: number;
}

export interface Known extends Seen, KnownBug {
  finding: string | number;
  /** Whether it is from another commit than the run, so that its lines may have moved. */
  isOlder: boolean;
}

/** For each bug of a run, an index into the known ones, or null for a new bug. */
export type Matches = (number | null)[];

export class Matching {
  readonly result: Matches;
  readonly seen: Seen[];
  /** Each finding's best anchor, then the second of each, and so on: two anchors of one bug are not two bugs in a row. */
  readonly rounds: Known[][] = [];
  private readonly taken = new Set<string | number>();
  private readonly pairs = new Map<Seen, Known>();

  constructor(
    known: readonly KnownBug[],
    seen: readonly Anchor[],
    commit: string | null,
    linesOf: (anchor: Anchor) => number[],
  ) {
    this.result = seen.map(() => null);
    this.seen = seen.map((anchor, index) => ({ anchor, index, lines: linesOf(anchor) }));
    const all = known.map((bug, index) => ({
      ...bug,
      index,
      lines: linesOf(bug.anchor),
      finding: bug.id === undefined ? index : `id ${bug.id}`,
      isOlder: bug.commit !== null && commit !== null && bug.commit !== commit,
    }));
    for (const anchors of groupBy(all, ({ finding }) => finding).values()) {
      anchors.sort((a, b) => Number(a.isOlder) - Number(b.isOlder));
      anchors.forEach((bug, round) => (this.rounds[round] ??= []).push(bug));
    }
  }

  get isDone(): boolean {
    return this.pairs.size === this.seen.length;
  }

  /** Pairs those of these bugs that are still free. */
  pair(known: readonly Known[], seen: readonly Seen[], judge: Judge<Known, Seen>): void {
    const open = seen.filter(({ index }) => this.result[index] === null);
    if (open.length === 0) return;
    const free = known.filter(({ finding }) => !this.taken.has(finding));
    for (const [before, after] of align(free, open, judge)) {
      this.result[after.index] = before.index;
      this.taken.add(before.finding);
      this.pairs.set(after, before);
    }
  }

  /** Pairs the bugs that have one key. */
  pairAlike<Key>(
    known: readonly Known[],
    seen: readonly Seen[],
    keyOf: (bug: Seen) => Key | null,
    judge: Judge<Known, Seen>,
  ): void {
    const alike = groupBy(known, keyOf);
    for (const [key, bugs] of groupBy(seen, keyOf)) if (key !== null) this.pair(alike.get(key) ?? [], bugs, judge);
  }

  /** Pairs only bugs that lie between the same two of the pairs so far. */
  pairInGaps(known: readonly Known[], seen: readonly Seen[], judge: Judge<Known, Seen>): void {
    const here = new Set(known);
    const paired = new Set<Seen>();
    for (const after of seen) {
      const before = this.pairs.get(after);
      if (before && here.has(before)) paired.add(before).add(after);
    }
    const gaps = new Map<Seen, number>();
    for (const bugs of [known, seen]) {
      let gap = 0;
      for (const bug of bugs.toSorted(compareLines)) {
        if (paired.has(bug)) gap++;
        else gaps.set(bug, gap);
      }
    }
    this.pairAlike(known, seen, (bug) => gaps.get(bug) ?? null, judge);
  }
}
