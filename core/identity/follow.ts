/** The three ways in which a run's bug is found to be a known one, one for each of its keys. */
import { groupBy, joined } from "../base/group";
import { rememberingFor } from "../base/remember";
import { fileName } from "../base/symbols";
import type { Judge } from "./align";
import type { Anchor } from "./anchor";
import * as edit from "./edits";
import { type Known, type KnownBug, type Matches, Matching, type Seen } from "./matching";

export type Follow = (known: readonly KnownBug[], seen: readonly Anchor[], commit: string | null) => Matches;

/** A pairing keeps the order of bugs, so each block of code that has changed places takes a pass of its own. */
const REORDERINGS = 3;

const textOfAnchor = rememberingFor(edit.textOf);
const textOf = ({ anchor }: Seen): string | null => textOfAnchor(anchor);

type Rule = Judge<Known, Seen>;

const judging = (reach: Rule["reach"]): Rule => ({
  reach,
  expects: (before, after) => edit.landmarkShifts(before.anchor, after.anchor),
  prefers: (before, after) => edit.hasSamePaths(before.anchor, after.anchor),
});

const lacksSource = (before: Seen, after: Seen): boolean => textOf(before) === null || textOf(after) === null;

const SAME_TEXT = judging(({ anchor: before, exactOnly }, { anchor: after }, hasMoved) => {
  if (!hasMoved) return "anywhere";
  if (exactOnly && !edit.isSameCode(before, after)) return "never";
  return edit.areTwins(before, after) ? "along" : "anywhere";
});

const REWRITTEN = judging((before, after) => {
  if (before.exactOnly || lacksSource(before, after) || textOf(before) === textOf(after)) return "never";
  return edit.wasRewritten(before.anchor, after.anchor) ? "anywhere" : "never";
});

const WITHOUT_SOURCE = judging((before, after, hasMoved) => {
  if (!lacksSource(before, after)) return "never";
  if (hasMoved && !before.isOlder && !edit.showsEdit(before.anchor, after.anchor)) return "never";
  // An offset in a stripped binary moves with every change to any function before it.
  return joined(before.anchor.ends).every(({ file }) => file === "") ? "anywhere" : "near";
});

const UNMOVED = judging((before, after) => {
  const codeMoved = edit.landmarkShifts(before.anchor, after.anchor)?.some((shift) => shift !== 0);
  return lacksSource(before, after) && !(before.exactOnly && codeMoved) ? "near" : "never";
});

const RENAMED = judging(({ anchor: before, exactOnly }, { anchor: after }) => {
  const isElsewhere = before.keys.fingerprint !== after.keys.fingerprint || edit.inOtherFiles(before, after);
  return isElsewhere && !exactOnly && edit.isSameCode(before, after) ? "anywhere" : "never";
});

/** The bugs of each set of files, with the known bugs that may be in those files. */
function* byFiles(known: Known[], seen: Seen[]): Generator<[Known[], Seen[]]> {
  const filesOf = ({ anchor }: Seen): string => edit.filesOf(anchor);
  const places = [...groupBy(known, filesOf).values()];
  for (const bugs of groupBy(seen, filesOf).values()) {
    const here = joined(places.filter(([first]) => !edit.inOtherFiles(first!.anchor, bugs[0]!.anchor)));
    yield [here.sort((a, b) => a.index - b.index), bugs];
  }
}

function reordering(matching: Matching, pass: () => void): void {
  for (let i = 0; i < REORDERINGS && !matching.isDone; i++) pass();
}

/**
 * Says which known bug each of a run's bugs is, for bugs with one fingerprint. A bug follows the text of its line
 * where both sides have the source, and else its place among the others.
 */
export const followBugs: Follow = (known, seen, commit) => {
  const matching = new Matching(known, seen, commit, edit.linesOf);
  const groups = matching.rounds.flatMap((round) => [...byFiles(round, matching.seen)]);
  const ways: ((before: Known[], after: Seen[]) => void)[] = [
    (before, after) => reordering(matching, () => matching.pairAlike(before, after, textOf, SAME_TEXT)),
    (before, after) => after.some(textOf) && matching.pairInGaps(before, after, REWRITTEN),
    (before, after) => {
      const open = before.filter(({ exactOnly }) => !exactOnly);
      if (after.some(textOf)) matching.pairInGaps(open, after, WITHOUT_SOURCE);
      else matching.pair(open, after, WITHOUT_SOURCE);
    },
    (before, after) => matching.pairAlike(before, after, ({ lines }) => lines.join(), UNMOVED),
  ];
  for (const way of ways) for (const group of groups) if (!matching.isDone) way(...group);
  return matching.result;
};

const SAME_TRACE: Rule = {
  reach: ({ anchor: before, isOlder, exactOnly }, { anchor: after }, hasMoved) => {
    // With one fingerprint they were compared already, and by more than their lines.
    if (before.keys.fingerprint === after.keys.fingerprint || (hasMoved && (exactOnly || !isOlder))) return "never";
    const isElsewhere = joined(before.ends).some((a) =>
      joined(after.ends).some((b) => fileName(a.file) === fileName(b.file) && edit.areOtherFiles(a, b)),
    );
    return isElsewhere ? "never" : "near";
  },
  expects: () => null,
  prefers: () => true,
};

/** As `followBugs`, for bugs with one stack whose fingerprints differ in whose code they took its frames to be. */
export const followTraces: Follow = (known, seen, commit) => {
  const matching = new Matching(known, seen, commit, ({ traceLines }) => traceLines);
  for (const round of matching.rounds) matching.pair(round, matching.seen, SAME_TRACE);
  return matching.result;
};

/** As `followBugs`, for bugs whose lines read the same in a file or function of another name. */
export const followRenames: Follow = (known, seen, commit) => {
  const matching = new Matching(known, seen, commit, edit.linesOf);
  for (const round of matching.rounds) reordering(matching, () => matching.pair(round, matching.seen, RENAMED));
  return matching.result;
};
