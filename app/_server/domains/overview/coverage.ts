import { Checks } from "@/core/evidence/checks";
import type { Revision } from "@/core/evidence/history";
import { isWhole } from "@/core/evidence/run";
import { type Extent, extentOf } from "@/core/evidence/views";
import { groupBy } from "@/core/base/group";
import { TOOLS } from "@/core/schema/vocabulary";
import { getDb, Prisma, type Project } from "@/app/_server/platform/db";
import type { Slice } from "../runs";
import { distinctOfRuns } from "../runs/distinct";
import { type LoadedRun, loadRuns, MODIFIED } from "../status/runs";
import { IS_CURRENT } from "../status/usual";

/** What one revision's runs of a target under a tool come to. */
interface Checked {
  extent: Extent;
  /** The run that tells most: one with findings, else one that broke off. */
  runId: number;
  at: Date;
}

/** How one tool stands with one target, at the newest revision of the default branch that ran the two. */
export interface Coverage extends Checked {
  /** What any rank, shard, GPU or retry saw there. */
  findingCount: number;
  /** Set when that check was partial, and one shortly before it was not. */
  lastWhole?: Checked;
}

export interface CoverageTable {
  tools: string[];
  targets: { target: string; byTool: Map<string, Coverage> }[];
  /** How many targets there are on all pages. */
  total: number;
}

interface Pair {
  target: string;
  tool: string;
}

/** A pair with the revision that is being looked at. */
type Cell = Pair & Revision;

const LOOKS_BACK = 3;

/** Everything is looked up by target and tool, so that the length of the history does not matter. */
export async function coverageOf(project: Project, { skip, take }: Slice): Promise<CoverageTable> {
  const pairs = await currentPairs(project);
  const all = [...new Set(pairs.map(({ target }) => target))];
  const shown = new Map(all.slice(skip, skip + take).map((target) => [target, new Map<string, Coverage>()]));
  let cells = await newestRevisions(
    project,
    pairs.filter(({ target }) => shown.has(target)),
  );
  const [checked, seen] = await Promise.all([check(project, cells), findingsAt(project, cells)]);
  cells.forEach(({ target, tool }, index) => {
    shown.get(target)?.set(tool, { findingCount: 0, ...(checked[index] as Checked), ...seen.get(index) });
  });
  cells = cells.filter((_, index) => checked[index]?.extent === "partial");
  for (let look = 0; look < LOOKS_BACK && cells.length > 0; look++) {
    const earlier = await earlierRevisions(project, cells);
    const again = await check(project, earlier);
    cells = earlier.filter(({ target, tool }, index) => {
      const [coverage, lastWhole] = [shown.get(target)?.get(tool), again[index]];
      if (coverage && lastWhole?.extent !== "partial") coverage.lastWhole = lastWhole;
      return lastWhole?.extent === "partial";
    });
  }
  const targets = [...shown].map(([target, byTool]) => ({ target, byTool }));
  return { tools: [...new Set(pairs.map(({ tool }) => tool))].sort(), targets, total: all.length };
}

const ofPair = (projectId: number): Prisma.Sql =>
  Prisma.sql`r.project_id = ${projectId} AND r.on_default_branch AND r.target = c.target AND r.tool = c.tool`;

const asRows = (cells: Pair[]): Prisma.Sql => Prisma.sql`ROWS FROM (
  json_to_recordset(${JSON.stringify(cells)}::json) AS (target text, tool text, id int, at float8))
  WITH ORDINALITY AS c(target, tool, id, at, n)`;

const REVISION = Prisma.sql`v.id, round(date_part('epoch', v.at) * 1000) AS at`;

function currentPairs({ id }: Project): Promise<Pair[]> {
  return getDb().$queryRaw<Pair[]>`
    SELECT c.target, c.tool FROM (
      SELECT t.name AS target, tool FROM ${distinctOfRuns("target", Prisma.sql`project_id = ${id} AND on_default_branch`)} t,
        unnest(${[...TOOLS]}::text[]) tool) c,
      LATERAL (SELECT * FROM runs r WHERE ${ofPair(id)} ORDER BY started_at DESC LIMIT 1) r
    WHERE ${IS_CURRENT} ORDER BY 1, 2`;
}

/** The last run may be of an older commit. A newer commit's runs started after that one was made, give or take a clock. */
function newestRevisions({ id }: Project, pairs: Pair[]): Promise<Cell[]> {
  return getDb().$queryRaw<Cell[]>`
    SELECT c.target, c.tool, newest.* FROM ${asRows(pairs)},
      LATERAL (SELECT least(r.started_at, v.at) - interval '1 day' AS since FROM runs r JOIN revisions v ON v.id = r.revision_id
        WHERE ${ofPair(id)} ORDER BY r.started_at DESC LIMIT 1) last,
      LATERAL (SELECT ${REVISION} FROM runs r JOIN revisions v ON v.id = r.revision_id
        WHERE ${ofPair(id)} AND r.started_at >= last.since ORDER BY v.at DESC, v.id DESC LIMIT 1) newest`;
}

/** For each, the last revision before it that has a whole run. */
function earlierRevisions({ id }: Project, cells: Cell[]): Promise<Cell[]> {
  return getDb().$queryRaw<Cell[]>`
    SELECT c.target, c.tool, earlier.* FROM ${asRows(cells)},
      LATERAL (SELECT ${REVISION} FROM runs r JOIN revisions v ON v.id = r.revision_id
        WHERE ${ofPair(id)} AND r.complete AND NOT r.faulted AND (round(date_part('epoch', v.at) * 1000), v.id) < (c.at, c.id)
        ORDER BY r.started_at DESC LIMIT 1) earlier`;
}

async function check(project: Project, cells: Cell[]): Promise<Checked[]> {
  const revisions = [...new Set(cells.map(({ id }) => id))];
  const runs = await loadRuns(
    getDb(),
    Prisma.sql`SELECT id FROM runs WHERE project_id = ${project.id} AND revision_id = ANY(${revisions}::int[])
      AND (target = ANY(${cells.map(({ target }) => target)}::text[]) OR shard_count IS NOT NULL)`,
  );
  const checks = new Map([...groupBy(runs, (run) => run.revision?.id)].map(([id, own]) => [id, new Checks(own)]));
  return cells.map(({ target, tool, id }) => {
    const there = checks.get(id) ?? new Checks<LoadedRun>([]);
    const extent = extentOf(there, target, tool);
    const own = there.attemptsAt(target, tool).flatMap((attempt) => attempt.runs);
    const told = own.findLast((run) => isWhole(run) === (extent !== "partial")) ?? own.at(-1);
    return { extent, runId: told?.id ?? 0, at: new Date(told?.startedAt ?? 0) };
  });
}

/** By the index of the cell. Seen wins, so the same commit's runs for other branches count too. */
async function findingsAt(
  { id }: Project,
  cells: Cell[],
): Promise<Map<number, Pick<Coverage, "runId" | "findingCount">>> {
  const rows = await getDb().$queryRaw<{ index: number; runId: number; findingCount: number }[]>`
    WITH seeing AS MATERIALIZED (
      SELECT r.id, r.target, r.tool, v.id AS revision_id FROM revisions v, LATERAL (
        SELECT * FROM runs WHERE revision_id = v.id
        UNION ALL SELECT * FROM runs r WHERE project_id = ${id} AND commit = v.commit AND NOT on_default_branch AND NOT ${MODIFIED}) r
      WHERE v.id = ANY(${cells.map((cell) => cell.id)}::int[]) AND r.finding_count > 0)
    SELECT c.n::int - 1 AS index, max(r.id) AS "runId", count(DISTINCT coalesce(m.merged_into_id, s.finding_id))::int AS "findingCount"
    FROM ${asRows(cells)} JOIN seeing r ON r.revision_id = c.id AND r.target = c.target AND coalesce(r.tool, c.tool) = c.tool
    JOIN sightings s ON s.run_id = r.id LEFT JOIN findings m ON m.id = s.finding_id AND m.merged_into_id IS NOT NULL
    GROUP BY 1`;
  return new Map(rows.map(({ index, ...seen }) => [index, seen]));
}
