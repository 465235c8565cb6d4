import { relative } from "node:path";
import { isatty } from "node:tty";
import type { Run } from "@/core/schema/upload";
import { annotate } from "@/agent/context/annotate";
import { machineOf } from "@/agent/context/machine";
import { Checkpoint } from "@/agent/delivery/checkpoint";
import { spoolDirectory } from "@/agent/delivery/spool";
import { UsageError } from "@/agent/shared/exit";
import { KILLED, notRun } from "@/agent/run/fleet/results";
import { RepeatedInput } from "@/agent/shared/process/input";
import { conclude, leave, openRun } from "@/agent/run/run-context";
import type { RunOptions } from "@/agent/run/options";
import { runTarget, type Target } from "@/agent/run/run-target";
import { chooseTools } from "@/agent/run/runners/tools";
import { nameTarget } from "@/agent/run/scope/target-name";
import { frameworkShard } from "@/agent/run/scope/test-filters";

const CTEST_OPTIONS = ["testsRegex", "excludeRegex", "labelRegex", "labelExclude", "buildConfig"] as const;
const LIST_OPTIONS = [
  "jobsPerGpu",
  "gpusPerTarget",
  "timeoutFactor",
  "skipHostOnly",
  "showOutput",
  "testArg",
  "testEnv",
  "skip",
  "toolArgFor",
] as const;

/** `passed` holds the words before `--` that are not the agent's own. */
export async function run(command: string[], passed: string[], given: RunOptions): Promise<number> {
  const options = { ...given, toolArg: [...(given.toolArg ?? []), ...passed] };
  if (options.ctest === undefined) refuse(options, CTEST_OPTIONS, "needs --ctest");
  if (options.ctest === undefined && options.targets === undefined) return runCommand(command, options);
  if (command.length > 0) throw new UsageError("give either a list of targets or a program after --, not both");
  refuse(options, ["target"], "names one program; the targets of a list have their own names");
  const { runList } = await import("@/agent/run/fleet/run-list");
  return runList(options);
}

async function runCommand(command: string[], options: RunOptions): Promise<number> {
  if (!command[0]) throw new UsageError("name the program after --, as in: raceboard run -- ./app ARGS");
  refuse(options, LIST_OPTIONS, "needs --targets or --ctest");
  const choices = await chooseTools(command, options);
  const context = await openRun(options);
  const { where, node, rank, rules } = context;
  const revision = { ...where.revision, shard: where.revision.shard ?? frameworkShard(process.env) };
  const target: Target = {
    ...nameTarget(options.target, { command, cwd: process.cwd() }, where.root),
    command,
    directory: relative(where.root, process.cwd()) || ".",
  };

  // initcheck may need a second launch to tell its false alarms.
  const isRepeated = choices.length > 1 || (choices[0]?.tool === "initcheck" && !rank);
  const input = isRepeated && !isatty(0) ? new RepeatedInput() : undefined;
  const conditions = {
    machine: machineOf(node, node.gpus),
    shard: revision.shard,
    input,
    timeoutMs: options.timeout,
    testTimeoutMs: options.testTimeout,
    isRank: Boolean(rank),
    interrupt: context.interruption.signal,
    keepOutput: options.programOutput,
  };
  const share = rank && { index: rank.index, count: rank.count };
  const runs: Run[] = [];
  const checkpoint = new Checkpoint(spoolDirectory(options), () => {
    const rest = choices.slice(runs.length).map((choice) => notRun({ target, choice }, conditions.machine, KILLED));
    return { ...revision, suppressions: rules, runs: [...runs, ...rest.map((run) => ({ ...run, rank: share }))] };
  });
  for (const choice of choices) {
    const bare = { ...(await runTarget(target, choice, conditions)), rank: share };
    runs.push(...(await annotate([bare], where, options.source)));
    if (runs.length < choices.length) await checkpoint.record({ run: runs.at(-1)! });
  }
  input?.close();
  return leave(context, await conclude(context, runs, revision, { onStored: () => checkpoint.discard() }));
}

function refuse(options: RunOptions, names: readonly (keyof RunOptions)[], why: string): void {
  const given = names.find((name) => options[name]);
  if (given) throw new UsageError(`--${given.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} ${why}`);
}
