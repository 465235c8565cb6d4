/** What two anchors say about the edit between them. */
import { joined } from "../base/group";
import { fileName } from "../base/symbols";
import type { Anchor, Point } from "./anchor";
import { inOtherFolders } from "./folders";

type Source = NonNullable<Point["source"]>;

function pointPairs(before: Anchor, after: Anchor): [Point, Point][] {
  const later = joined(after.ends);
  return joined(before.ends).flatMap((point, i): [Point, Point][] => (later[i] ? [[point, later[i]]] : []));
}

function sourcePairs(before: Anchor, after: Anchor): [Source, Source][] {
  return pointPairs(before, after).flatMap(([a, b]): [Source, Source][] =>
    a.source && b.source ? [[a.source, b.source]] : [],
  );
}

const lineAt = (source: Source, offset = 0): string | undefined => source.lines[source.at + offset];

export const linesOf = (anchor: Anchor): number[] => joined(anchor.ends).map(({ line }) => line);

/** The text of a bug's lines, or null without the source of them all. */
export function textOf(anchor: Anchor): string | null {
  const all = joined(anchor.ends);
  if (all.length === 0 || all.some((point) => !point.source)) return null;
  const ends = anchor.ends.map((points) => JSON.stringify(points.map(({ source }) => source && lineAt(source))));
  return ends.sort().join();
}

const pathOf = (point: Point): string | undefined => point.source?.path ?? point.path;

/** All that `inOtherFiles` looks at. */
export function filesOf(anchor: Anchor): string {
  return JSON.stringify(joined(anchor.ends).map((point) => [point.file, pathOf(point)]));
}

/** Whether files of one name are different files, as those in two folders of the checkout are. */
export function areOtherFiles(a: Point, b: Point): boolean {
  const [ours, theirs] = [pathOf(a), pathOf(b)];
  if (ours !== undefined && theirs !== undefined) return ours !== theirs;
  // One side knows where in the checkout the file is, which says more than where the checkout was.
  const [path, other] = ours === undefined ? [theirs, a.file] : [ours, b.file];
  return path?.includes("/") ? inOtherFolders(path, other) && a.file !== b.file : inOtherFolders(a.file, b.file);
}

export function inOtherFiles(before: Anchor, after: Anchor): boolean {
  return pointPairs(before, after).some(([a, b]) => areOtherFiles(a, b));
}

export function hasSamePaths(before: Anchor, after: Anchor): boolean {
  return pointPairs(before, after).every(([a, b]) => a.file === b.file);
}

interface Move {
  file: string;
  line: number;
  shift: number;
}

function landmarkMoves(before: Anchor, after: Anchor): Move[] {
  return before.landmarks.flatMap(({ function: name, file, line }) => {
    const same = after.landmarks.filter((other) => other.function === name && other.file === file);
    const now = same.find((other) => other.line === line) ?? same[0];
    return now ? [{ file, line, shift: now.line - line }] : [];
  });
}

/** By how many lines the code near each of the bug's lines has moved, or null if no other frame shows that. */
export function landmarkShifts(before: Anchor, after: Anchor): number[] | null {
  const moves = landmarkMoves(before, after);
  if (moves.length === 0) return null;
  return joined(before.ends).map((point) => moves.find(({ file }) => file === fileName(point.file))?.shift ?? 0);
}

/**
 * Whether the stacks themselves show an edit: in each file where the bug moved, two lines moved alike, and no later
 * line stayed. Without that, another line at the same commit is another bug.
 */
export function showsEdit(before: Anchor, after: Anchor): boolean {
  const own = pointPairs(before, after).map(([a, b]) => ({
    file: fileName(a.file),
    line: a.line,
    shift: b.line - a.line,
  }));
  const all = [...own, ...landmarkMoves(before, after)];
  return own.every((moved) => {
    if (moved.shift === 0) return true;
    const others = all.filter(({ file, line }) => file === moved.file && line !== moved.line);
    const stayed = others.some(({ line, shift }) => line > moved.line && shift === 0);
    return !stayed && others.some(({ shift }) => shift === moved.shift);
  });
}

/** Whether two lines with the same text are both in the file, rather than one line that moved. */
export function areTwins(before: Anchor, after: Anchor): boolean {
  return pointPairs(before, after).some(([{ line: from, source: a }, { line: to, source: b }]) => {
    if (from === to || !a || !b) return false;
    const [thenAtNew, nowAtOld] = [lineAt(a, to - from), lineAt(b, from - to)];
    if (thenAtNew !== undefined && nowAtOld !== undefined) return thenAtNew === lineAt(b) && nowAtOld === lineAt(a);
    const landmarksStayed = landmarkMoves(before, after).some(({ line, shift }) => line > from && shift === 0);
    return (landmarksStayed || (b.copies ?? 1) > 1) && lineAt(a, -1) !== lineAt(b, -1) && lineAt(a, 1) !== lineAt(b, 1);
  });
}

/** The share of their character pairs that two lines have in common, from 0 to 1. */
function likeness(a = "", b = ""): number {
  const pairs = (text: string): Set<string> => new Set(Array.from(text.slice(1), (_, i) => text.slice(i, i + 2)));
  const [ours, theirs] = [pairs(a), pairs(b)];
  return (2 * [...ours].filter((pair) => theirs.has(pair)).length) / (ours.size + theirs.size || 1);
}

/** Whether the bug's own lines were rewritten where they stand, as by a rename. */
export function wasRewritten(before: Anchor, after: Anchor): boolean {
  return sourcePairs(before, after).every(([a, b]) => {
    const [was, is] = [lineAt(a) ?? "", lineAt(b) ?? ""];
    if (was === is) return true;
    // If the old line is still there, or the new one was there already, they are two lines.
    if (b.lines.includes(was) || a.lines.includes(is)) return false;
    const neighbours = (likeness(lineAt(a, -1), lineAt(b, -1)) + likeness(lineAt(a, 1), lineAt(b, 1))) / 2;
    const sameNeighbours = lineAt(a, -1) === lineAt(b, -1) && lineAt(a, 1) === lineAt(b, 1);
    return likeness(was, is) >= (sameNeighbours ? 0.3 : neighbours >= 0.4 ? 0.5 : 0.75);
  });
}

const NEIGHBOURS = [-2, -1, 1, 2];

/** Less than this is too little to know a line by. */
const SHORTEST_REST = 8;

/** Whether two lines differ in one name at most. */
function differInName(a = "", b = ""): boolean {
  let [start, end] = [0, 0];
  const shorter = Math.min(a.length, b.length);
  while (start < shorter && a[start] === b[start]) start++;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  const differing = a.slice(start, a.length - end) + b.slice(start, b.length - end);
  return a === b || (start + end >= SHORTEST_REST && /^\w+$/.test(differing));
}

function isSameStretch(a: Source, b: Source): boolean {
  // A copy leaves the checkout with more such lines than it had, and a rename does not.
  if ((b.copies ?? 1) > (a.copies ?? 1)) return false;
  const told = NEIGHBOURS.filter((offset) => lineAt(a, offset) && lineAt(b, offset) !== undefined);
  return 2 * told.filter((offset) => differInName(lineAt(a, offset), lineAt(b, offset))).length >= told.length;
}

/** Whether lines that read the same in another place are the same lines, and not a copy or a likeness. */
export function isSameCode(before: Anchor, after: Anchor): boolean {
  // A race's ends are in the order of their names.
  return [after, { ...after, ends: after.ends.toReversed() }].some((anchor) =>
    sourcePairs(before, anchor).every(([a, b]) => isSameStretch(a, b)),
  );
}
