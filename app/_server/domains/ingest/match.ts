// Decides which finding each bug of an upload continues. It works in memory, between one read and one write.
import { firstReviewOf } from "@/core/evidence/known";
import { append, groupBy } from "@/core/base/group";
import { type Follow, followBugs, followRenames, followTraces } from "@/core/identity/follow";
import type { Keys } from "@/core/identity/keys";
import { divideSites } from "@/core/identity/parts";
import type { Site } from "@/core/schema/report";
import { DISMISSALS } from "@/core/schema/vocabulary";
import { forEachPaced } from "@/app/_server/platform/pace";
import { type Mark, siteInBuild, type Tracked } from "./known";
import { narrowBug, type PreparedBug } from "./prepare";
import type { RunPlace, StoredRun } from "./runs";

export interface Sighted {
  run: StoredRun;
  bug: PreparedBug;
  isNew: boolean;
}

/** The findings that were split off each finding, by its id. */
type Splits = Map<number | undefined, Tracked[]>;

/** Each way of following a bug, the surest first, with the key that its candidates share. */
const WAYS: [keyof Keys, Follow][] = [
  ["fingerprint", followBugs],
  ["trace", followTraces],
  ["excerpt", followRenames],
];

/** The findings that have had each key. */
class Families {
  private readonly byKey = new Map<string, Set<Tracked>>();

  add(finding: Tracked, keys: Keys): void {
    for (const key of WAYS.flatMap(([name]) => keys[name] ?? [])) {
      this.byKey.set(key, (this.byKey.get(key) ?? new Set<Tracked>()).add(finding));
    }
  }

  of(key: string | null): Tracked[] {
    return key === null ? [] : [...(this.byKey.get(key) ?? [])];
  }
}

interface Upload {
  splits: Splits;
  families: Families;
  seen: Map<Tracked, Sighted[]>;
  isDirty: boolean;
}

/** The findings that the runs saw, in the order that they first did, each with its sightings. Updates `known`. */
export async function matchRuns(
  known: Tracked[],
  runs: StoredRun[],
  isDirty = false,
): Promise<Map<Tracked, Sighted[]>> {
  const splits: Splits = groupBy(known, ({ split }) => split?.from);
  const upload: Upload = { splits, families: new Families(), seen: new Map(), isDirty };
  await forEachPaced(splits.get(undefined) ?? [], (finding) => {
    for (const { seen } of allMarksOf(finding, splits)) upload.families.add(finding, seen.anchor.keys);
  });
  for (const run of runs) {
    const matches = await matchRun(upload, run);
    await forEachPaced(run.bugs, (whole) => {
      const match = matches.get(whole) ?? newFinding(whole, run);
      upload.families.add(match, whole.face);
      for (const [finding, bug] of share(match, whole, run.run.target, splits)) {
        moveOn(finding, bug, run);
        append(upload.seen, finding, { run, bug, isNew: !matches.has(whole) });
      }
    });
  }
  return upload.seen;
}

/** Matches the bugs of one run to known findings: by site where it can, else by anchor. */
async function matchRun(upload: Upload, run: StoredRun): Promise<Map<PreparedBug, Tracked>> {
  const { splits, families } = upload;
  const matches = new Map<PreparedBug, Tracked>();
  const taken = new Set<Tracked>();
  const take = (bug: PreparedBug, finding: Tracked): void => void (matches.set(bug, finding), taken.add(finding));
  const isFree = (finding: Tracked): boolean => !taken.has(finding);
  const restBy = (key: keyof Keys): Map<string | null, PreparedBug[]> =>
    groupBy(
      run.bugs.filter((bug) => !matches.has(bug)),
      ({ face }) => face[key],
    );

  await forEachPaced(run.buildIsCertain ? restBy("fingerprint") : [], ([fingerprint, bugs]) => {
    for (const match of matchBySite(families.of(fingerprint).filter(isFree), bugs, run.build, splits)) take(...match);
  });
  for (const [key, follow] of WAYS) {
    await forEachPaced(restBy(key), ([value, bugs]) => {
      const free = families.of(value).filter(isFree);
      const family = key === "excerpt" ? free.filter((finding) => mayBeRenamed(upload, finding, run)) : free;
      const known = family.flatMap((finding, id) =>
        allMarksOf(finding, splits)
          .filter(({ seen }) => seen.anchor.keys[key] === value)
          .map(({ seen, run }) => ({ id, anchor: seen.anchor, commit: run.commit, exactOnly: isClosed(finding) })),
      );
      if (known.length === 0) return;
      const anchors = bugs.map((bug) => bug.payload.anchor);
      follow(known, anchors, run.commit).forEach(
        (index, i) => index !== null && take(bugs[i]!, family[known[index]!.id]!),
      );
    });
  }
  return matches;
}

const isClosed = ({ status, review }: Tracked): boolean =>
  (status === "fixed" || status === "retired") && DISMISSALS.includes(review);

/** A rename takes the old name away. So the run must be one that saw it, of code in which nothing has seen it yet. */
function mayBeRenamed({ splits, seen, isDirty }: Upload, finding: Tracked, { commit, run }: StoredRun): boolean {
  const pieces = withPieces(finding, splits);
  const isSameCode = (mark: Mark): boolean => !isDirty && commit !== null && mark.run.commit === commit;
  return (
    pieces.some(({ targets }) => targets.includes(run.target) || targets.includes(run.formerTarget ?? "")) &&
    !pieces.some((piece) => seen.has(piece) || marksOf(piece).some(isSameCode))
  );
}

/** Deals a bug's sites out between the finding that it was matched with and those split off that one. */
function share(finding: Tracked, bug: PreparedBug, target: string, splits: Splits): [Tracked, PreparedBug][] {
  const pieces = splits.get(finding.id);
  if (!pieces) return [[finding, bug]];
  const reports = bug.payload.readReports();
  const narrow = (sites: Site[]): PreparedBug => narrowBug(bug.payload.anchor, { ...reports, sites });
  let rest = reports.sites;
  const taken = pieces.flatMap((piece) => {
    if (!piece.split) return [];
    const { inside, outside } = divideSites(piece.split.part, target, rest);
    rest = outside;
    return inside.length > 0 ? share(piece, narrow(inside), target, splits) : [];
  });
  return rest.length > 0 ? [[finding, narrow(rest)], ...taken] : taken;
}

/** A finding and all that were split off it are one place in the code, and are followed as one. */
function withPieces(finding: Tracked, splits: Splits): Tracked[] {
  return [finding, ...(splits.get(finding.id) ?? []).flatMap((piece) => withPieces(piece, splits))];
}

const allMarksOf = (finding: Tracked, splits: Splits): Mark[] => withPieces(finding, splits).flatMap(marksOf);

/** A site that this very build had before is the same bug, however far the anchors have moved since. */
function matchBySite(family: Tracked[], bugs: PreparedBug[], build: string, splits: Splits): Map<PreparedBug, Tracked> {
  const sitesOf = (finding: Tracked): string[] => withPieces(finding, splits).flatMap(({ sites }) => sites);
  const owners = new Map(family.flatMap((finding) => sitesOf(finding).map((site) => [site, finding] as const)));
  const matches = new Map<PreparedBug, Tracked>();
  const taken = new Set<Tracked>();
  for (const bug of bugs) {
    const owner = bug.index.map(({ key }) => owners.get(siteInBuild(build, key))).find((it) => it && !taken.has(it));
    if (!owner) continue;
    matches.set(bug, owner);
    taken.add(owner);
  }
  return matches;
}

const marksOf = ({ shown, last }: Tracked): Mark[] => (shown.run.id === last.run.id ? [shown] : [shown, last]);

function newFinding({ face, payload }: PreparedBug, run: RunPlace): Tracked {
  const mark = { seen: payload, run };
  return {
    id: 0,
    status: "open",
    review: firstReviewOf(face.kind),
    spans: null,
    reviewedAt: null,
    mergedIntoId: null,
    split: null,
    targets: [],
    face,
    shown: mark,
    last: mark,
    sites: [],
  };
}

function moveOn(finding: Tracked, { payload, face, index }: PreparedBug, run: StoredRun): void {
  const mark = { seen: payload, run };
  if (run.startedAt >= finding.last.run.startedAt) finding.last = mark;
  if (outranks(run, finding.shown.run)) Object.assign(finding, { shown: mark, face });
  for (const { key } of index) finding.sites.push(siteInBuild(run.build, key));
}

/** Whether a run tells better than `shown` where a finding is today. A rerun of an old commit does not. */
function outranks(run: RunPlace, shown: RunPlace): boolean {
  if (run.onDefaultBranch !== shown.onDefaultBranch) return run.onDefaultBranch;
  if (run.onDefaultBranch && run.committedAt && shown.committedAt && run.committedAt !== shown.committedAt) {
    return run.committedAt > shown.committedAt;
  }
  return run.startedAt >= shown.startedAt;
}
