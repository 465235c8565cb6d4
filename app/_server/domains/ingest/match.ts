// Decides which finding each bug of an upload continues. It works in memory, between one read and one write.
import { append, groupBy } from "@/core/group";
import { followBugs } from "@/core/identity/follow";
import { divideSites } from "@/core/identity/parts";
import type { Site } from "@/core/schema/report";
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

/** The findings that the runs saw, in the order that they first did, each with its sightings. Updates `known`. */
export async function matchRuns(known: Tracked[], runs: StoredRun[]): Promise<Map<Tracked, Sighted[]>> {
  const splits: Splits = groupBy(known, ({ split }) => split?.from);
  const families = groupByFingerprint(splits.get(undefined) ?? []);
  const seen = new Map<Tracked, Sighted[]>();
  for (const run of runs) {
    await forEachPaced(groupByFingerprint(run.bugs), ([fingerprint, bugs]) => {
      const family = families.get(fingerprint);
      const matches = family ? matchFamily(family, bugs, run, splits) : null;
      for (const whole of bugs) {
        const match = matches?.get(whole) ?? newFinding(whole, run);
        const isNew = !matches?.has(whole);
        if (isNew) append(families, fingerprint, match);
        for (const [finding, bug] of share(match, whole, run.run.target, splits)) {
          moveOn(finding, bug, run);
          append(seen, finding, { run, bug, isNew });
        }
      }
    });
  }
  return seen;
}

/** Deals a bug's sites out between the finding that it was matched with and those split off that one. */
function share(finding: Tracked, bug: PreparedBug, target: string, splits: Splits): [Tracked, PreparedBug][] {
  const pieces = splits.get(finding.id);
  if (!pieces) return [[finding, bug]];
  const reports = bug.payload.readReports();
  const narrow = (sites: Site[]): PreparedBug => ({ ...bug, ...narrowBug(bug.payload.anchor, { ...reports, sites }) });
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

/** Matches the bugs of one run to the findings with their fingerprint: by site where it can, else by anchor. */
function matchFamily(
  family: Tracked[],
  bugs: PreparedBug[],
  run: StoredRun,
  splits: Splits,
): Map<PreparedBug, Tracked> {
  const matches = run.buildIsCertain ? matchBySite(family, bugs, run.build, splits) : new Map<PreparedBug, Tracked>();
  const taken = new Set(matches.values());
  const rest = bugs.filter((bug) => !matches.has(bug));
  if (rest.length === 0) return matches;
  const candidates = family.flatMap((finding, id) =>
    taken.has(finding)
      ? []
      : withPieces(finding, splits)
          .flatMap(marksOf)
          .map(({ seen, run }) => ({ id, anchor: seen.anchor, commit: run.commit, finding })),
  );
  const anchors = rest.map((bug) => bug.payload.anchor);
  const followed = followBugs(candidates, anchors, run.commit);
  rest.forEach((bug, index) => {
    const candidate = candidates[followed[index] ?? -1];
    if (candidate) matches.set(bug, candidate.finding);
  });
  return matches;
}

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

function newFinding({ fingerprint, face, payload }: PreparedBug, run: RunPlace): Tracked {
  const mark = { seen: payload, run };
  return {
    id: 0,
    status: "open",
    review: "unreviewed",
    spans: null,
    reviewedAt: null,
    mergedIntoId: null,
    split: null,
    fingerprint,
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

function groupByFingerprint<T extends { fingerprint: string }>(items: T[]): Map<string, T[]> {
  return groupBy(items, ({ fingerprint }) => fingerprint);
}
