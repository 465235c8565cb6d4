import { shellQuote } from "@/core/base/shell";
import type { RunTool } from "@/core/schema/vocabulary";
import { UsageError } from "@/agent/shared/exit";
import type { ListOptions, RunOptions } from "../options";
import { chooseToolsForList, type ToolChoice, withOwnFlags } from "../runners/tools";
import { tell } from "@/agent/shared/terminal";
import { discoverTests } from "./ctest";
import { readListFile } from "./list-file";
import type { ListedTarget } from "./listed-target";
import type { Job } from "./results";
import { divide, type Division, scheduledShard } from "./shard";

/** What this process has to do of a list. */
export interface Plan {
  /** One after another. Each holds a target once, so that fixtures are set up and cleaned up for each tool. */
  passes: Job[][];
  shard: Division | undefined;
  /** Of the whole list. */
  targetCount: number;
  tools: RunTool[];
}

export async function planList(options: RunOptions): Promise<Plan> {
  const shard = options.shard ? { ...options.shard, source: "--shard" } : scheduledShard(options);
  const targets = (await readTargets(options)).map((target) => withAdded(target, options));
  if (process.env.SLURM_ARRAY_TASK_ID && !options.shard && !options.shareList && !options.shardCount) {
    tell(
      "this task of a Slurm array runs its whole list; if all the tasks have this list, divide it with --share-list",
    );
  }
  // Only another tool can tell CuSan's pass which targets are host-only.
  const lateness = (tool: RunTool): number => Number(tool === "cusan" && options.skipHostOnly === true);
  const named = options.tool?.toSorted((a, b) => lateness(a) - lateness(b));
  const choices = await chooseToolsForList(targets, { ...options, tool: named });
  const passes: Job[][] = [];
  for (const target of shard ? divide(targets, shard) : targets) {
    choices.get(target)?.forEach((choice, i) => (passes[i] ??= []).push(jobOf(target, choice, options)));
  }
  if (targets.every((target) => choices.get(target)?.every((choice) => jobOf(target, choice, options).skipped))) {
    throw new UsageError("--skip leaves no target, so nothing would be checked");
  }
  const tools = [...new Set([...choices.values()].flat().map(({ tool }) => tool))];
  return { passes, shard, targetCount: targets.length, tools };
}

function jobOf(target: ListedTarget, choice: ToolChoice, { skip = [], toolArgFor = [] }: RunOptions): Job {
  const isLeftOut = skip.some(({ tools, names }) => tools.includes(choice.tool) && names.test(target.name));
  const skipped = target.disabled ? "It is disabled." : isLeftOut ? "It is left out by --skip." : undefined;
  const own = toolArgFor.flatMap(({ names, arg }) => (names.test(target.name) ? arg : []));
  return { target, choice: withOwnFlags(choice, own), skipped };
}

/** The target's name does not hold the arguments, and they may well choose among its tests. */
function withAdded(own: ListedTarget, { testArg: added = [], testEnv = [] }: ListOptions): ListedTarget {
  const target = { ...own, env: { ...own.env, ...Object.fromEntries(testEnv) } };
  if (added.length === 0 || target.isFixture || target.command.length === 0) return target;
  return {
    ...target,
    command: [...target.command, ...added],
    filters: { ...target.filters, "--test-arg": shellQuote(added) },
  };
}

async function readTargets(options: RunOptions): Promise<ListedTarget[]> {
  const { ctest, targets: file = "" } = options;
  const targets = ctest === undefined ? await readListFile(file) : await discoverTests(ctest, options);
  if (targets.some(({ disabled }) => !disabled)) return targets;
  if (ctest === undefined) throw new UsageError(`${file} names no target, so nothing would be checked`);
  const why = targets.length > 0 ? "every test is disabled" : "ctest lists no test";
  throw new UsageError(`${why} in ${ctest}, given the filters and --build-config, so nothing would be checked`);
}
