import type { Kind } from "../kinds";
import type { Seen, Witness } from "./could-have-seen";

/** A state of the default branch. `at` is in milliseconds; the id breaks ties. */
export interface Revision {
  id: number;
  at: number;
}

/** A run of the default branch. */
export interface HistoryRun extends Witness {
  id: number;
  revision: Revision;
  dirty: boolean;
  startedAt: number;
  /** Runs that share it are one attempt, as the logs of one import are: a rank that saw nothing is no miss. */
  attempt: string;
  /** Whether each of its fellow shards has run its tool at this revision, on whatever target. */
  allShardsRan: boolean;
}

/** A finding and the runs that saw it. Findings that were merged are judged together. */
export interface Member {
  kind: Kind;
  tools: string[];
  runIds: number[];
}

export interface Hit {
  run: HistoryRun;
  seen: Seen;
}

/** What was run at one revision, and what those runs saw. */
export interface Step {
  runs: HistoryRun[];
  hits: Hit[];
}

export const compareRevisions = (a: Revision, b: Revision): number => a.at - b.at || a.id - b.id;

/** Sets a finding's runs in the order of the code, whatever order they arrived in. */
export function stepsOf(members: Member[], runs: HistoryRun[]): Step[] {
  const sighted = members.map((member) => ({ ...member, runIds: new Set(member.runIds) }));
  const ordered = runs.toSorted(
    (a, b) => compareRevisions(a.revision, b.revision) || a.startedAt - b.startedAt || a.id - b.id,
  );
  const steps = new Map<number, Step>();
  let committed = false;
  for (const run of ordered) {
    // Someone's local changes say nothing of the branch. They count only for a finding that no commit has shown.
    if (run.dirty && committed) continue;
    const step = steps.get(run.revision.id) ?? { runs: [], hits: [] };
    const hits = sighted.flatMap((member) => (member.runIds.has(run.id) ? hitsOf(run, member) : []));
    step.runs.push(run);
    step.hits.push(...hits);
    steps.set(run.revision.id, step);
    committed ||= hits.length > 0 && !run.dirty;
  }
  return [...steps.values()];
}

/** A log of several tools names none, and the finding's own tools stand in. */
function hitsOf(run: HistoryRun, { kind, tools }: Omit<Member, "runIds">): Hit[] {
  const { target, gpu, settings, shardIndex, shardCount } = run;
  const names = run.tool === null ? tools : [run.tool];
  return names.map((tool) => ({ run, seen: { kind, target, tool, gpu, settings, shardIndex, shardCount } }));
}
