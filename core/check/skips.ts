// A skipped target has no run, so nothing of a retry would replace what an earlier try left unfinished.
import { type Run as Try, startsAfter } from "../evidence/run";
import { groupBy } from "../base/group";
import { EMPTY_SHARD, type Reason, type Skip } from "../schema/upload";
import type { ReasonCode } from "../schema/vocabulary";

type Outcome = Try & { reasons: Reason[]; findingCount: number };

/** One upload. Its sets hold a key for each target and tool. */
interface Attempt {
  runs: Outcome[];
  skipped: Set<string>;
  listed: Set<string>;
}

/** These say nothing against the program. */
const UNCHECKED: readonly ReasonCode[] = [
  "interrupted",
  "not-instrumented",
  "no-output",
  "program-missing",
  "tool-missing",
];

const keyOf = ({ tool, target }: Pick<Try, "tool" | "target">): string => `${tool} ${target}`;

/** One commit's runs, less those that checked nothing and that a retry of their list skipped. `skips` is by upload. */
export function withoutSkipped<Run extends Outcome>(runs: Run[], skips: Map<number, Skip[]>): Run[] {
  const attempts = [...groupBy(runs, ({ uploadId }) => uploadId)].map(([id, own]): Attempt => {
    const skipped = new Set(skips.get(id)?.map(keyOf));
    return { runs: own, skipped, listed: new Set([...skipped, ...own.map(keyOf)]) };
  });
  const dropped = new Set(
    attempts.flatMap((first) =>
      first.runs.filter((run) => checkedNothing(run, first) && attempts.some((later) => excuses(later, first, run))),
    ),
  );
  return runs.filter((run) => !dropped.has(run));
}

function checkedNothing(run: Outcome, { skipped }: Attempt): boolean {
  if (run.complete || run.findingCount > 0) return false;
  return skipped.has(keyOf(run)) || run.reasons.every(({ code }) => UNCHECKED.includes(code));
}

function excuses(later: Attempt, first: Attempt, run: Outcome): boolean {
  const key = keyOf(run);
  // A skip that has a run too was not believed by its own agent.
  if (!later.skipped.has(key) || later.runs.some((other) => keyOf(other) === key)) return false;
  const gpus = later.runs.flatMap(({ gpu }) => gpu ?? []);
  if (run.gpu !== null && gpus.length > 0 && !gpus.includes(run.gpu)) return false;
  // Another job's list, or a part of this one, is no retry.
  const list = first.runs.filter(({ tool, target }) => tool === run.tool && target !== EMPTY_SHARD);
  return list.every((each) => later.listed.has(keyOf(each))) && later.runs.every((other) => follows(other, run));
}

function follows(later: Try, earlier: Try): boolean {
  if (later.shardIndex !== earlier.shardIndex || later.shardCount !== earlier.shardCount) return false;
  if (later.modified && !earlier.modified) return false;
  return startsAfter(later, earlier);
}
