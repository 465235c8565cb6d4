import { Checks } from "@/core/evidence/checks";
import { isModified } from "@/core/evidence/place";
import { type Change, changeOf } from "@/core/evidence/views";
import type { Location } from "@/core/schema/upload";
import type { Review } from "@/core/schema/vocabulary";
import { getDb, type Project } from "@/app/_server/platform/db";
import { storable } from "@/app/_server/platform/db/storable";
import { locationOf } from "@/app/_server/platform/db/location";
import { findRuns, typedRun, type StoredRun } from "../runs";
import { readTestLists } from "../runs/test-lists";
import { judgeEach, loadFamilies } from "../status/history";
import { evidenceRun, MODIFIED } from "../status/runs";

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
  const stored = await getDb().run.findMany({ where: { projectId: project.id, commit: commits[0] } });
  const runs = stored.map(typedRun).filter((run) => !isModified(run));
  return runs.length > 0 ? { runs } : { problem: `Every run at ${name} had uncommitted changes.` };
}

async function commitsNamed({ id: projectId, defaultBranch }: Project, name: string): Promise<string[]> {
  const select = { commit: true };
  const named =
    (await getDb().run.findFirst({ where: { projectId, commit: name }, select })) ??
    (name === defaultBranch ? (await newestRevisions(projectId, 1))[0] : undefined) ??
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

export interface ComparedFinding {
  id: number;
  title: string;
  location: Location | null;
  review: Review;
  change: Change;
}

export async function compareRuns(before: StoredRun[], after: StoredRun[]): Promise<ComparedFinding[]> {
  const runIds = [...before, ...after].map(({ id }) => id);
  const findings = await getDb().$queryRaw<(Omit<ComparedFinding, "location" | "change"> & Face)[]>`
    SELECT id, title, file, line, review FROM findings WHERE id IN (
      SELECT coalesce(own.merged_into_id, own.id) FROM sightings s JOIN findings own ON own.id = s.finding_id
      WHERE s.run_id = ANY(${runIds}::int[]))
    ORDER BY id`;
  const [then, now] = [new Checks(before.map(evidenceRun)), new Checks(after.map(evidenceRun))];
  const families = await loadFamilies(
    getDb(),
    findings.map(({ id }) => id),
    runIds,
  );
  await readTestLists(getDb(), [...then.runs, ...now.runs], families);
  const judged = await judgeEach(families, (members) => changeOf(members, then, now));
  const changes = new Map(judged.map(([{ id }, change]) => [id, change]));
  return findings.flatMap(({ file, line, ...finding }) => {
    const change = changes.get(finding.id);
    return change ? { ...finding, location: locationOf({ file, line }), change } : [];
  });
}

type Face = Parameters<typeof locationOf>[0];

function newestRevisions(projectId: number, take: number): Promise<{ commit: string | null }[]> {
  const where = { projectId, commit: { not: null } };
  return getDb().revision.findMany({
    where,
    orderBy: [{ at: "desc" }, { id: "desc" }],
    take,
    select: { commit: true },
  });
}

const MOST_SUGGESTIONS = 30;
const RECENT_RUNS = 5000;

/** The default branch's newest commits and then the other branches', each in the order of the code, newest first. */
export async function recentCommits({ id }: Project): Promise<{ own: string[]; others: string[] }> {
  const [own, others] = await Promise.all([
    newestRevisions(id, MOST_SUGGESTIONS),
    getDb().$queryRaw<{ commit: string }[]>`
      SELECT commit FROM (SELECT * FROM runs WHERE project_id = ${id} ORDER BY started_at DESC LIMIT ${RECENT_RUNS}) r
      WHERE commit IS NOT NULL AND NOT ${MODIFIED}
        AND NOT EXISTS (SELECT FROM revisions v WHERE v.project_id = ${id} AND v.commit = r.commit)
      GROUP BY 1 ORDER BY coalesce(min(committed_at), min(started_at)) DESC, min(id) DESC LIMIT ${MOST_SUGGESTIONS}`,
  ]);
  return { own: own.flatMap(({ commit }) => commit ?? []), others: others.map(({ commit }) => commit) };
}

/** The default branch's last step. If it has only one commit, that against the newest of another branch. */
export function defaultSides({ own, others }: { own: string[]; others: string[] }): {
  before?: string;
  after?: string;
} {
  const [after, before] = own.length > 1 ? own : [...others.slice(0, 2 - own.length), ...own];
  return { before, after };
}

export type CommitName = Pick<StoredRun, "branch" | "pr" | "startedAt"> & { commit: string };

/** What people know these commits by: the branch or pull request of each one's first run, and its time. */
export async function nameCommits({ id }: Project, commits: string[]): Promise<CommitName[]> {
  return getDb().$queryRaw<CommitName[]>`
    SELECT c.commit, r.* FROM unnest(${commits}::text[]) WITH ORDINALITY c(commit, place), LATERAL (
      SELECT branch, pr, started_at AS "startedAt" FROM runs WHERE project_id = ${id} AND commit = c.commit
      ORDER BY on_default_branch DESC, id LIMIT 1) r
    ORDER BY place`;
}

/** What to hold a run against: the default branch's last run of its target and tool before it, or else any branch's. */
export async function runBefore({ projectId, target, tool, id, startedAt }: StoredRun): Promise<number | undefined> {
  const earlier = await getDb().run.findFirst({
    where: { projectId, target, tool, OR: [{ startedAt: { lt: startedAt } }, { startedAt, id: { lt: id } }] },
    orderBy: [{ onDefaultBranch: "desc" }, { startedAt: "desc" }, { id: "desc" }],
    select: { id: true },
  });
  return earlier?.id;
}
