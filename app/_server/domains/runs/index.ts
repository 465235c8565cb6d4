import type { Proof, Reason, Run as UploadedRun } from "@/core/schema/upload";
import type { Suite } from "@/core/schema/suite";
import type { Outcome } from "@/core/schema/vocabulary";
import { getDb, Prisma, type Project, type Run } from "@/app/_server/platform/db";
import { parseId, storable } from "@/app/_server/platform/db/storable";
import { distinctOfRuns } from "./distinct";
import { findingCounts } from "./sightings";

export interface Slice {
  skip: number;
  take: number;
}

/** A stored run, with its words and JSON columns typed. */
export type StoredRun = Omit<Run, "source" | "reasons" | "counters" | "settings" | "narrowing" | "proof" | "suite"> & {
  suite: Suite | null;
  narrowing: Record<string, string> | null;
  proof: Proof;
  source: UploadedRun["source"];
  reasons: Reason[];
  counters: Record<string, number>;
  settings: Record<string, string>;
};

/** The columns were checked against `runSchema` on their way in. */
export function typedRun(run: Run): StoredRun {
  return run as unknown as StoredRun;
}

/** The stored `findingCount` is from before any merge or split. */
async function asShown(runs: Run[]): Promise<StoredRun[]> {
  const counts = await findingCounts(runs.map(({ id }) => id));
  return runs.map((run) => ({ ...typedRun(run), findingCount: counts.get(run.id) ?? 0 }));
}

export interface RunsQuery {
  /** `incomplete` takes in the runs that found something and did not finish. */
  outcome: Outcome[];
  tool: string[];
  target: string[];
  branch: string[];
}

const NEWEST_FIRST: Prisma.RunOrderByWithRelationInput[] = [{ startedAt: "desc" }, { id: "desc" }];

export async function listRuns(
  project: Project,
  query: RunsQuery,
  slice: Slice,
): Promise<{ items: StoredRun[]; total: number }> {
  const { outcome, tool, target, branch } = storable(query);
  const anyOf = (values: string[]) => (values.length > 0 ? { in: values } : undefined);
  const outcomes = outcome.map((each) => (each === "incomplete" ? { complete: false } : { outcome: each }));
  const where: Prisma.RunWhereInput = {
    projectId: project.id,
    tool: anyOf(tool),
    target: anyOf(target),
    branch: anyOf(branch),
    OR: outcomes.length > 0 ? outcomes : undefined,
  };
  const [runs, total] = await Promise.all([
    getDb().run.findMany({ where, orderBy: NEWEST_FIRST, ...slice }),
    getDb().run.count({ where }),
  ]);
  return { items: await asShown(runs), total };
}

/** Those of `ids` that name a run of the project. */
export async function findRuns(project: Project, ids: string[]): Promise<StoredRun[]> {
  const id = { in: ids.map(parseId).filter((each) => each !== null) };
  const runs = await getDb().run.findMany({ where: { projectId: project.id, id }, orderBy: { id: "asc" } });
  return asShown(runs);
}

const MAX_CHOICES = 100;
const RECENT_RUNS = 5000;

/** The targets or branches in alphabetical order, for a filter's menu. Of too many, those that ran most recently. */
export async function listChoices(project: Project, column: "target" | "branch"): Promise<string[]> {
  const ofProject = Prisma.sql`project_id = ${project.id}`;
  let rows = await getDb().$queryRaw<{ name: string }[]>`
    SELECT name FROM ${distinctOfRuns(column, ofProject)} known LIMIT ${MAX_CHOICES + 1}`;
  if (rows.length > MAX_CHOICES) {
    rows = await getDb().$queryRaw<{ name: string }[]>`
      SELECT name FROM (SELECT ${Prisma.raw(column)} AS name, started_at FROM runs WHERE ${ofProject}
        ORDER BY started_at DESC LIMIT ${RECENT_RUNS}) recent
      WHERE name IS NOT NULL GROUP BY name ORDER BY max(started_at) DESC LIMIT ${MAX_CHOICES}`;
  }
  return rows.map(({ name }) => name).sort();
}

export async function hasRuns(project: Project, where: Prisma.RunWhereInput = {}): Promise<boolean> {
  return (await getDb().run.findFirst({ where: { projectId: project.id, ...where }, select: { id: true } })) !== null;
}
