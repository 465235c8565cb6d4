import { EMPTY_SHARD } from "@/core/schema/upload";
import { TOOLS } from "@/core/vocabulary";
import { getDb, Prisma, type Project } from "@/app/_server/platform/db";
import type { Slice } from "../runs";
import { distinctOfRuns } from "../runs/distinct";

/** How one tool stands with one target on the default branch. */
export interface Coverage {
  /** The newest run, complete or not. */
  latestRunId: number;
  /** The newest run that checked everything. */
  completed: { runId: number; at: Date; findingCount: number } | null;
}

export interface CoverageTable {
  tools: string[];
  targets: { target: string; byTool: Map<string, Coverage> }[];
  /** How many targets there are on all pages. */
  total: number;
}

interface Newest {
  target: string;
  tool: string;
  latestRunId: number;
  runId: number | null;
  at: Date;
  findingCount: number;
}

/** Everything is looked up by target and tool, so that the length of the history does not matter. */
export async function coverageOf(project: Project, { skip, take }: Slice): Promise<CoverageTable> {
  const onDefault = Prisma.sql`project_id = ${project.id} AND on_default_branch`;
  const rows = await getDb().$queryRaw<{ name: string }[]>`SELECT name FROM ${distinctOfRuns("target", onDefault)} t`;
  const all = rows.map(({ name }) => name).filter((name) => name !== EMPTY_SHARD);
  const newest = (only: Prisma.Sql): Prisma.Sql => Prisma.sql`LATERAL (
    SELECT id, started_at, finding_count FROM runs WHERE ${onDefault} AND target = t.name AND tool = u.name AND ${only}
    ORDER BY started_at DESC, id DESC LIMIT 1)`;
  const pairs = await getDb().$queryRaw<Newest[]>`
    SELECT t.name AS target, u.name AS tool, latest.id AS "latestRunId",
      whole.id AS "runId", whole.started_at AS at, whole.finding_count AS "findingCount"
    FROM unnest(${all}::text[]) t(name) CROSS JOIN unnest(${[...TOOLS]}::text[]) u(name)
    CROSS JOIN ${newest(Prisma.sql`true`)} latest LEFT JOIN ${newest(Prisma.sql`complete AND NOT filtered`)} whole ON true`;
  const shown = new Map(all.slice(skip, skip + take).map((target) => [target, new Map<string, Coverage>()]));
  for (const { target, tool, latestRunId, runId, at, findingCount } of pairs) {
    shown.get(target)?.set(tool, { latestRunId, completed: runId === null ? null : { runId, at, findingCount } });
  }
  const targets = [...shown].map(([target, byTool]) => ({ target, byTool }));
  return { tools: [...new Set(pairs.map(({ tool }) => tool))].sort(), targets, total: all.length };
}
