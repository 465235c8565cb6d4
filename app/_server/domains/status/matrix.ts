// The GPU × toolkit table.
import { Checks, type Member } from "@/core/evidence/checks";
import { compareRevisions, type History } from "@/core/evidence/history";
import type { Span } from "@/core/evidence/judge";
import type { Run } from "@/core/evidence/run";
import { missesIn } from "@/core/evidence/views";
import { groupBy } from "@/core/base/group";
import { getDb, Prisma, type Project } from "@/app/_server/platform/db";
import { readTestLists } from "../runs/test-lists";
import { type Family, runIdsOf } from "./history";
import { loadRuns, MODIFIED } from "./runs";

/** The project's newest runs name the rows and columns, so that machines that no longer run drop out. */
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

/** `span` is the last stretch of the default branch that had the bug. */
export async function readMatrix(project: Project, families: Family[], history: History, span?: Span): Promise<Matrix> {
  const saw = new Set(runIdsOf(families));
  const [branches, recent] = await Promise.all([otherBranches(project, families), recentMachines(project)]);
  const revisions = [...withTheBug(history, [...saw], span), ...branches];
  const members: Member[] = families.flatMap((family) => family.members);
  const seen = revisions.flatMap(({ runs }) => runs.filter(({ id }) => saw.has(id)));
  const missed = missesIn(revisions, members);
  const axis = (name: keyof Machine): (string | null)[] => {
    const counted = [...seen, ...missed].map((run) => run[name]);
    return [...new Set([...counted, ...recent.flatMap((run) => run[name] ?? [])])].sort(byName);
  };
  const [gpus, toolkits] = [axis("gpu"), axis("toolkit")];
  const [seenOn, missedOn] = [groupBy<Run, string>(seen, keyOf), groupBy(missed, keyOf)];
  const cellOf = (machine: Machine): Cell => ({
    ...machine,
    seen: seenOn.get(keyOf(machine))?.length ?? 0,
    notSeen: missedOn.get(keyOf(machine))?.length ?? 0,
  });
  return { gpus, toolkits, cells: gpus.flatMap((gpu) => toolkits.map((toolkit) => cellOf({ gpu, toolkit }))) };
}

/** A run from before the bug or after it says nothing of a machine. */
function withTheBug(history: History, runIds: number[], span?: Span): Checks[] {
  const showing = new Set(history.find(runIds).map(({ step }) => step));
  return history.steps.flatMap((step) => {
    const { revision, checks } = step;
    const isWithin =
      span !== undefined &&
      compareRevisions(span.from.revision, revision) <= 0 &&
      (!span.end || compareRevisions(revision, span.end.gone.revision) < 0);
    return checks.runs[0]?.role === "own" && (isWithin || showing.has(step)) ? checks : [];
  });
}

/** The runs off the default branch that saw the finding, with the others of their commits. */
async function otherBranches({ id }: Project, families: Family[]): Promise<Checks[]> {
  const saw = Prisma.sql`r.id = ANY(${runIdsOf(families)}::int[])`;
  const runs = await loadRuns(
    getDb(),
    Prisma.sql`
      SELECT r.id FROM runs r WHERE ${saw} AND NOT r.on_default_branch
      UNION SELECT r.id FROM runs r WHERE r.project_id = ${id} AND NOT r.on_default_branch AND NOT ${MODIFIED}
        AND r.target = ANY(${families.flatMap(({ targets }) => targets)}::text[])
        AND r.commit IN (SELECT r.commit FROM runs r WHERE ${saw} AND NOT ${MODIFIED})`,
  );
  await readTestLists(getDb(), runs, families);
  const byCode = groupBy(runs, ({ commit, modified, uploadId }) => (commit === null || modified ? uploadId : commit));
  return [...byCode.values()].map((own) => new Checks(own));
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
