import type { Kind } from "@/core/kinds";
import type { Location } from "@/core/schema/upload";
import { couldHaveSeen } from "@/core/status/could-have-seen";
import type { Review } from "@/core/vocabulary";
import { getDb, type Project } from "@/app/_server/platform/db";
import { storable } from "@/app/_server/platform/db/storable";
import { locationOf } from "../findings/location";
import { findRuns, typedRun, type StoredRun } from "../runs";

/** The runs that one side of a comparison stands for, or why there are none. */
export type Side = { runs: StoredRun[] } | { problem: string };

const SHORTEST_COMMIT_PREFIX = 4;

/** `#12` is a run. Anything else is a commit, a branch at its newest commit, or the start of a commit's hash. */
export async function findSide(project: Project, given: string): Promise<Side> {
  const name = storable(given.trim());
  if (name.startsWith("#")) {
    const runs = await findRuns(project, [name.slice(1)]);
    return runs.length > 0 ? { runs } : { problem: `This project has no run ${name}.` };
  }
  const commits = await commitsNamed(project, name);
  if (commits.length > 1) return { problem: `Several commits start with ${name}.` };
  if (!commits[0]) return { problem: `No run has the commit or branch ${name}. Write a run as #12.` };
  const runs = await getDb().run.findMany({ where: { projectId: project.id, commit: commits[0], dirty: false } });
  return runs.length > 0 ? { runs: runs.map(typedRun) } : { problem: `Every run at ${name} had uncommitted changes.` };
}

async function commitsNamed({ id: projectId, defaultBranch }: Project, name: string): Promise<string[]> {
  const select = { commit: true };
  const named =
    (await getDb().run.findFirst({ where: { projectId, commit: name }, select })) ??
    (await getDb().run.findFirst({
      // A fork's pull request often comes from a branch with the default's name.
      where: { projectId, branch: name, commit: { not: null }, ...(name === defaultBranch && { pr: null }) },
      orderBy: [{ committedAt: { sort: "desc", nulls: "last" } }, { startedAt: "desc" }, { id: "desc" }],
      select,
    }));
  if (named?.commit) return [named.commit];
  if (name.length < SHORTEST_COMMIT_PREFIX || !/^[0-9a-f]+$/.test(name)) return [];
  const groups = await getDb().run.groupBy({ by: ["commit"], where: { projectId, commit: { startsWith: name } } });
  return groups.flatMap(({ commit }) => commit ?? []);
}

/** A finding that one side lacks is `added` or `gone` only if that side's runs could have seen it. */
export type Change = "added" | "gone" | "unchecked-before" | "unchecked-after" | "kept";

export interface ComparedFinding {
  id: number;
  title: string;
  location: Location | null;
  review: Review;
  change: Change;
}

interface Seen {
  id: number;
  title: string;
  file: string | null;
  line: number | null;
  review: Review;
  /** Findings that were merged may be of several kinds. */
  sightings: { runId: number; kind: Kind }[];
}

export async function compareRuns(before: StoredRun[], after: StoredRun[]): Promise<ComparedFinding[]> {
  const findings = await getDb().$queryRaw<Seen[]>`
    SELECT f.id, f.title, f.file, f.line, f.review,
      json_agg(json_build_object('runId', s.run_id, 'kind', own.kind)) AS sightings
    FROM sightings s
    JOIN findings own ON own.id = s.finding_id
    JOIN findings f ON f.id = coalesce(own.merged_into_id, own.id)
    WHERE s.run_id = ANY(${[...before, ...after].map(({ id }) => id)})
    GROUP BY f.id ORDER BY f.id`;
  return findings.map(({ file, line, sightings, ...finding }) => {
    const sawIt = (runs: StoredRun[]): (StoredRun & { kind: Kind })[] =>
      sightings.flatMap(({ runId, kind }) => runs.filter(({ id }) => id === runId).map((run) => ({ ...run, kind })));
    const checked = (runs: StoredRun[], witnesses: (StoredRun & { kind: Kind })[]): boolean =>
      witnesses.every((witness) => runs.some((run) => couldHaveSeen(run, witness)));
    const [then, now] = [sawIt(before), sawIt(after)];
    let change: Change = "kept";
    if (then.length === 0) change = checked(before, now) ? "added" : "unchecked-before";
    if (now.length === 0) change = checked(after, then) ? "gone" : "unchecked-after";
    return { ...finding, location: locationOf({ file, line }), change };
  });
}

const MOST_SUGGESTIONS = 30;

/** The commits that ran most recently, newest first. */
export async function recentCommits(project: Project): Promise<string[]> {
  const groups = await getDb().run.groupBy({
    by: ["commit"],
    where: { projectId: project.id, commit: { not: null }, dirty: false },
    orderBy: { _max: { id: "desc" } },
    take: MOST_SUGGESTIONS,
  });
  return groups.flatMap(({ commit }) => commit ?? []);
}
