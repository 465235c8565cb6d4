// The GPU × toolkit table.
import { groupBy } from "@/core/group";
import { couldHaveSeen, type Witness } from "@/core/status/could-have-seen";
import type { Revision } from "@/core/status/history";
import { getDb, type Project } from "@/app/_server/platform/db";
import type { FindingItem } from "../findings/list";
import { familyOf } from "./history";

/** The project's newest runs name the rows and columns, so that retired machines drop out. */
const RECENT_RUNS = 5000;

interface Machine {
  gpu: string | null;
  toolkit: string | null;
}

/** Counts of runs. With both at 0 the finding's test was never run there. */
export interface Cell extends Machine {
  seen: number;
  notSeen: number;
}

export interface Matrix {
  /** Null stands for runs that did not say. */
  gpus: (string | null)[];
  toolkits: (string | null)[];
  /** One for each GPU and toolkit. */
  cells: Cell[];
}

type Tally = Witness & Machine & { saw: boolean; runs: number };

/** The stretch of the default branch in which the bug was there. */
interface Lifetime {
  from: Revision | undefined;
  to: Revision | null;
}

export async function readMatrix(project: Project, finding: FindingItem, lifetime: Lifetime): Promise<Matrix> {
  const [tallies, recent] = await Promise.all([tallyRuns(project, finding, lifetime), recentMachines(project)]);
  const sightings = tallies.filter(({ saw }) => saw);
  const counts = (run: Tally): boolean =>
    run.saw ||
    sightings.some((seen) =>
      couldHaveSeen(run, { ...seen, tool: seen.tool ?? run.tool, kind: finding.kind, gpu: null }),
    );
  const counted = tallies.filter(counts);
  const axis = (name: keyof Machine): (string | null)[] =>
    [...new Set([...counted.map((run) => run[name]), ...recent.flatMap((run) => run[name] ?? [])])].sort(byName);
  const [gpus, toolkits] = [axis("gpu"), axis("toolkit")];
  const byMachine = groupBy(counted, keyOf);
  const cells = gpus.flatMap((gpu) => toolkits.map((toolkit) => ({ gpu, toolkit })));
  return { gpus, toolkits, cells: cells.map((machine) => cellOf(machine, byMachine.get(keyOf(machine)))) };
}

function recentMachines(project: Project): Promise<Machine[]> {
  return getDb().$queryRaw<Machine[]>`
    SELECT DISTINCT gpu, toolkit FROM (
      SELECT gpu, toolkit FROM runs WHERE project_id = ${project.id} ORDER BY started_at DESC LIMIT ${RECENT_RUNS}) r`;
}

const keyOf = ({ gpu, toolkit }: Machine): string => JSON.stringify([gpu, toolkit]);

function byName(a: string | null, b: string | null): number {
  return a === null || b === null
    ? Number(a === null) - Number(b === null)
    : a.localeCompare(b, "en", { numeric: true });
}

function cellOf(machine: Machine, tallies: Tally[] = []): Cell {
  const total = (saw: boolean): number => tallies.reduce((sum, tally) => sum + (tally.saw === saw ? tally.runs : 0), 0);
  return { ...machine, seen: total(true), notSeen: total(false) };
}

/** The runs of code that had the bug: a run from before it, or of a branch without it, says nothing of a machine. */
function tallyRuns(project: Project, finding: FindingItem, { from, to }: Lifetime): Promise<Tally[]> {
  const timeOf = (revision?: Revision | null): Date | null => (revision ? new Date(revision.at) : null);
  return getDb().$queryRaw<Tally[]>`
    WITH own AS (
      SELECT target, tool, gpu, toolkit, settings, complete, filtered, shard_index, shard_count, commit, dirty, revision_id,
        id IN (SELECT run_id FROM sightings WHERE finding_id IN ${familyOf(Number(finding.id))}) AS saw
      FROM runs WHERE project_id = ${project.id} AND target = ANY(${finding.targets}::text[]))
    SELECT r.target, r.tool, r.gpu, r.toolkit, r.settings, r.complete, r.filtered,
      r.shard_index AS "shardIndex", r.shard_count AS "shardCount", r.saw, count(*)::int AS runs
    FROM own r LEFT JOIN revisions v ON v.id = r.revision_id
    WHERE r.saw OR NOT r.dirty AND (
      r.commit IN (SELECT commit FROM own WHERE saw AND NOT dirty)
      OR v.at >= ${timeOf(from)}::timestamptz AND v.at <= coalesce(${timeOf(to)}::timestamptz, 'infinity'))
    GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10`;
}
