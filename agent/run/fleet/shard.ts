import { groupBy } from "@/core/base/group";
import { type Shard, shardSchema } from "@/core/schema/upload";
import { readRank } from "@/agent/context/ranks";
import { UsageError } from "@/agent/shared/exit";
import type { ListedTarget } from "./listed-target";
import type { ListOptions } from "../options";

type Environment = NodeJS.ProcessEnv;

/** A shard, and what gave it. */
export type Division = Shard & { source: string };

/**
 * The shard that the scheduler means this process to take. Levels multiply: of an array of 3 jobs with 2 ranks each,
 * every rank takes a sixth.
 */
export function scheduledShard(
  { shardCount: count, shareList }: Pick<ListOptions, "shardCount" | "shareList">,
  env: Environment = process.env,
): Division | undefined {
  // An array's tasks often have a list or a tool each, and then nobody would run the targets that one leaves out.
  const array = shareList || count ? slurmArray(env, count) : undefined;
  const indexed = array ?? kubernetesJob(env, count);
  if (count !== undefined && count > 1 && !indexed) {
    throw new UsageError("--shard-count needs an index: JOB_COMPLETION_INDEX, or SLURM_ARRAY_TASK_ID");
  }
  const rank = readRank(env);
  const ranks = rank && { index: rank.index + 1, count: rank.count, source: "the launcher's ranks" };
  const levels = [gitlabParallel(env), indexed, ranks].filter((level) => level !== undefined).map(checked);
  if (levels.length === 0) return undefined;
  return checked(
    levels.reduce((outer, inner) => ({
      index: (outer.index - 1) * inner.count + inner.index,
      count: outer.count * inner.count,
      source: `${outer.source} and ${inner.source}`,
    })),
  );
}

function checked(division: Division): Division {
  if (shardSchema.safeParse(division).success) return division;
  throw new UsageError(`there is no shard ${division.index}/${division.count}, which follows from ${division.source}`);
}

/** GitLab numbers the jobs of a matrix in the same way, but each of those wants the whole list. */
function gitlabParallel({ CI_NODE_INDEX, CI_NODE_TOTAL, CI_JOB_NAME }: Environment): Division | undefined {
  if (!CI_NODE_INDEX || !CI_NODE_TOTAL || CI_JOB_NAME?.includes(": [")) return undefined;
  return { index: Number(CI_NODE_INDEX), count: Number(CI_NODE_TOTAL), source: "GitLab's parallel jobs" };
}

function kubernetesJob({ JOB_COMPLETION_INDEX }: Environment, count: number | undefined): Division | undefined {
  if (!JOB_COMPLETION_INDEX) return undefined;
  if (count === undefined) {
    throw new UsageError(
      "if the pods of this Job share the list, set RACEBOARD_SHARD_COUNT to its completions; if each has its own, give --shard 1/1",
    );
  }
  return { index: Number(JOB_COMPLETION_INDEX) + 1, count, source: "the Kubernetes Job" };
}

function slurmArray(env: Environment, stated: number | undefined): Division | undefined {
  if (!env.SLURM_ARRAY_TASK_ID) return undefined;
  const read = (name: string): number => Number(env[`SLURM_ARRAY_TASK_${name}`] || NaN);
  const id = read("ID");
  if (stated) return { index: id + 1, count: stated, source: "the Slurm array, counted from 0" };
  const step = read("STEP") || 1;
  const [index, places] = [(id - read("MIN")) / step + 1, (read("MAX") - read("MIN")) / step + 1];
  // With a gap, some shard would have no task, and its targets would never run.
  if (!Number.isInteger(index) || places !== (read("COUNT") || places)) {
    throw new UsageError("this Slurm array is not an even range, so a task cannot tell its place: give --shard i/n");
  }
  return { index, count: places, source: "the Slurm array" };
}

/**
 * A shard's part of a list, in the list's order. It follows from the names alone, so all nodes agree. Targets that
 * depend on each other stay together.
 */
export function divide(targets: ListedTarget[], { index, count }: Shard): ListedTarget[] {
  const weightOf = (group: ListedTarget[]): number => group.filter(({ disabled }) => !disabled).length;
  const byName = targets.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const groups = connected(byName).sort((a, b) => weightOf(b) - weightOf(a));
  const loads = Array<number>(Math.min(count, groups.length)).fill(0);
  const mine = new Set<ListedTarget>();
  for (const group of groups) {
    const lightest = loads.indexOf(Math.min(...loads));
    loads[lightest]! += weightOf(group);
    if (lightest === index - 1) for (const target of group) mine.add(target);
  }
  return targets.filter((target) => mine.has(target));
}

function connected(targets: ListedTarget[]): ListedTarget[][] {
  const parents = new Map<string, string>();
  const rootOf = (name: string): string => {
    let root = name;
    for (let up = parents.get(root); up !== undefined; up = parents.get(root)) root = up;
    if (root !== name) parents.set(name, root);
    return root;
  };
  for (const { name, after = [] } of targets) {
    for (const other of after) if (rootOf(name) !== rootOf(other)) parents.set(rootOf(name), rootOf(other));
  }
  return [...groupBy(targets, ({ name }) => rootOf(name)).values()];
}
