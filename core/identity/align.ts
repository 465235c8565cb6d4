/**
 * Pairs the bugs of a function before an edit with those after it, by their lines alone.
 *
 * An edit keeps bugs in their order, and moves all those between two changes alike. So the best pairing is the one
 * that needs the fewest and smallest changes. A change of n lines costs log2(1 + n), and calling a bug new costs as
 * much as a change of `NEAR` lines. A beam search goes through the bugs once, in time that is about linear.
 */
import { append } from "../base/group";

/** How far a lone bug may move, with nothing else to show that the code moved, and still be the same bug. */
export const NEAR = 50;

const NEW = Math.log2(1.5 + NEAR);
/** Decides between pairings that are otherwise as good. */
const TIE = 1e-4;
/** How many pairings are kept, and how many of the best look for a further change at each bug. */
const [BEAM, BRANCHING] = [48, 4];
/** How many known bugs are tried after the last paired one, and on either side of an expected place. */
const [AHEAD, AROUND] = [6, 2];
const [PATTERN, COMMON_SHIFTS] = [3, 4];

type Lines = readonly number[];

export interface Placed {
  lines: Lines;
}

/**
 * How far a known bug may have moved to be a seen one: not at all, only `along` with the bug before it, as far as is
 * `near` the code around it, or `anywhere`.
 */
export type Reach = "never" | "along" | "near" | "anywhere";

/** What else is known of two bugs than their lines. */
export interface Judge<Before, After> {
  reach(before: Before, after: After, hasMoved: boolean): Reach;
  /** How far other frames say that each line has moved. */
  expects(before: Before, after: After): Lines | null;
  /** Whether to take this pair sooner than one that is as near. */
  prefers(before: Before, after: After): boolean;
}

interface Path {
  /** Its last pair, as indexes. */
  known: number;
  seen: number;
  shift: Lines;
  cost: number;
  previous: Path | null;
}

const minus = (a: Lines, b: Lines): Lines => a.map((line, i) => line - (b[i] ?? 0));
const isZero = (shift: Lines): boolean => shift.every((lines) => lines === 0);

export function compareLines({ lines: a }: Placed, { lines: b }: Placed): number {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return (a[i] ?? 0) - (b[i] ?? 0);
  return 0;
}

/** The cost of the changes that turn one shift into another. Lines that move alike need only one. */
function changeCost(from: Lines, to: Lines): number {
  const changes = minus(to, from);
  return changes.reduce((sum, n, i) => (changes.indexOf(n) === i ? sum + Math.log2(1 + Math.abs(n)) : sum), 0);
}

/** The first index from `low` to `high` for which `isPast` holds. */
function bisect(low: number, high: number, isPast: (index: number) => boolean): number {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The index of the bug nearest to these lines, by the first of them, then among those by the second, and so on. */
function locate(sorted: readonly Placed[], lines: Lines): number {
  let [low, high] = [0, sorted.length];
  for (const [depth, wanted] of lines.entries()) {
    if (high - low < 2) break;
    const at = (index: number): number => sorted[index]?.lines[depth] ?? 0;
    const next = bisect(low, high - 1, (index) => at(index) >= wanted);
    const nearest = next > low && wanted - at(next - 1) < at(next) - wanted ? at(next - 1) : at(next);
    [low, high] = [bisect(low, high, (i) => at(i) >= nearest), bisect(low, high, (i) => at(i) > nearest)];
  }
  return low;
}

/** The shifts by which most stretches of bugs moved, each stretch known by the gaps within it. */
function commonShifts(known: readonly Placed[], seen: readonly Placed[]): Lines[] {
  const stretches = (bugs: readonly Placed[]): Map<string, Lines[]> => {
    const byGaps = new Map<string, Lines[]>();
    bugs.slice(0, -PATTERN).forEach(({ lines }, i) => {
      const gaps = bugs.slice(i + 1, i + 1 + PATTERN).map((next) => minus(next.lines, lines));
      append(byGaps, gaps.join(";"), lines);
    });
    return byGaps;
  };
  const before = stretches(known);
  const votes = new Map<string, Lines[]>();
  for (const [gaps, starts] of stretches(seen)) {
    const earlier = before.get(gaps) ?? [];
    if (earlier.length > COMMON_SHIFTS) continue;
    for (const now of starts) for (const then of earlier) append(votes, minus(now, then).join(), minus(now, then));
  }
  const mostFirst = [...votes.values()].sort((a, b) => b.length - a.length);
  return mostFirst.slice(0, COMMON_SHIFTS).flatMap((same) => same.slice(0, 1));
}

class Search<Before extends Placed, After extends Placed> {
  private readonly shifts: Lines[];
  private beam: Path[] = [{ known: -1, seen: -1, shift: [], cost: 0, previous: null }];

  constructor(
    private readonly known: readonly Before[],
    private readonly seen: readonly After[],
    private readonly judge: Judge<Before, After>,
  ) {
    this.shifts = [[], ...commonShifts(known, seen)];
  }

  run(): [Before, After][] {
    this.seen.forEach((after, index) => this.step(after, index));
    const pairs: [Before, After][] = [];
    for (let path = this.beam[0]; path?.previous; path = path.previous) {
      pairs.push([this.known[path.known]!, this.seen[path.seen]!]);
    }
    return pairs;
  }

  private step(after: After, seen: number): void {
    const likely = this.likelyFor(after);
    const paired = new Map<number, Path>();
    const prices = new Map<number, ReturnType<typeof this.priceOf>>();
    for (const [rank, path] of this.beam.entries()) {
      const expected = locate(this.known, minus(after.lines, path.shift));
      const ahead = Array.from({ length: AHEAD }, (_, i) => path.known + 1 + i);
      for (const known of rank < BRANCHING ? [...ahead, ...around(expected), ...likely] : [expected]) {
        const before = this.known[known];
        if (!before || known <= path.known) continue;
        if (!prices.has(known)) prices.set(known, this.priceOf(before, after));
        const price = prices.get(known);
        const cost = price ? path.cost + price.from(path.shift) : Infinity;
        if (!price || cost >= (paired.get(known)?.cost ?? Infinity)) continue;
        paired.set(known, { known, seen, shift: price.shift, cost, previous: path });
      }
    }
    const unpaired = this.beam.map((path) => ({ ...path, cost: path.cost + NEW }));
    // A path that has used up the known bugs is sure to pay for new ones later.
    const left = this.seen.length - seen;
    const outlook = ({ cost, known }: Path): number => cost + NEW * Math.max(0, left - (this.known.length - known));
    const paths = [...paired.values(), ...unpaired].sort((a, b) => outlook(a) - outlook(b));
    const hopeless = outlook(paths[0]!) + 4 * NEW;
    this.beam = paths.slice(0, BEAM).filter((path) => outlook(path) < hopeless);
  }

  /** The known bugs that this one may be, whatever became of those before it. */
  private likelyFor(after: After): number[] {
    const places = this.shifts.map((shift) => locate(this.known, minus(after.lines, shift)));
    const unmoved = places[0] ?? 0;
    const expected = this.judge.expects(this.known[unmoved]!, after);
    const shown = expected ? around(locate(this.known, minus(after.lines, expected))) : [];
    return [...new Set([...around(unmoved), ...shown, ...places])];
  }

  private priceOf(before: Before, after: After): { shift: Lines; from(shift: Lines): number } | null {
    const shift = minus(after.lines, before.lines);
    const reach = this.judge.reach(before, after, !isZero(shift));
    if (reach === "never") return null;
    const expected = this.judge.expects(before, after);
    const surprise = expected ? changeCost(expected, shift) : Infinity;
    // Known bugs were last seen at different commits, so one may have stayed while those before it moved.
    const alone = Math.min(surprise, changeCost([], shift) + 1);
    const tie = (expected && surprise > 0 ? 2 * TIE : 0) + (this.judge.prefers(before, after) ? 0 : TIE);
    const from = (previous: Lines): number => {
      const change = changeCost(previous, shift);
      if (reach === "along") return change === 0 ? tie : Infinity;
      const cost = Math.min(change, alone);
      return tie + (reach === "anywhere" ? (NEW * cost) / (NEW + cost) : cost);
    };
    return { shift, from };
  }
}

const around = (index: number): number[] => Array.from({ length: 2 * AROUND + 1 }, (_, i) => index - AROUND + i);

/** The pairs, if every bug is just where a known one was and nothing says that the code has moved. */
function allUnmoved<Before extends Placed, After extends Placed>(
  known: readonly Before[],
  seen: readonly After[],
  judge: Judge<Before, After>,
): [Before, After][] | null {
  const pairs: [Before, After][] = [];
  for (const after of seen) {
    const index = locate(known, after.lines);
    const [before, next] = [known[index], known[index + 1]];
    if (!before || compareLines(before, after) !== 0 || pairs.at(-1)?.[0] === before) return null;
    if (next && compareLines(next, after) === 0) return null;
    if (judge.reach(before, after, false) === "never" || !isZero(judge.expects(before, after) ?? [])) return null;
    pairs.push([before, after]);
  }
  return pairs;
}

/** The pairs of a known bug and the bug that it now is. No two pairs cross. */
export function align<Before extends Placed, After extends Placed>(
  known: readonly Before[],
  seen: readonly After[],
  judge: Judge<Before, After>,
): [Before, After][] {
  if (known.length === 0 || seen.length === 0) return [];
  const [before, after] = [known.toSorted(compareLines), seen.toSorted(compareLines)];
  return allUnmoved(before, after, judge) ?? new Search(before, after, judge).run();
}
