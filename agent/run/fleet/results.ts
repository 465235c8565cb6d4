import { EMPTY_SHARD, type Machine, type Reason, type Run } from "@/core/schema/upload";
import type { RunTool } from "@/core/schema/vocabulary";
import { secretsOf } from "../run-target";
import type { ToolChoice } from "../runners/tools";
import { scopeOf } from "../scope/scope";
import { conceal } from "@/agent/shared/secrets/conceal";
import type { ListedTarget } from "./listed-target";

/** One target under one tool, and what has come of it so far. */
export interface Job {
  target: ListedTarget;
  choice: ToolChoice;
  run?: Run;
  /** Why it checked nothing, by its own or its author's choice. It then has no run in the upload. */
  skipped?: string;
  /** By its exit status or its output, whether or not that is believed. */
  skippedItself?: boolean;
}

export const KILLED: Reason = {
  code: "interrupted",
  message: "Not finished: the agent was killed, or its node was lost.",
};

function emptyRun(target: string, tool: RunTool, machine: Machine): Run {
  const startedAt = new Date().toISOString();
  return { target, tool, source: "run", startedAt, machine, reasons: [], notes: [], sites: [], snippets: [] };
}

type Planned = Pick<Job, "choice"> & { target: Omit<ListedTarget, "cwd"> };

/** An incomplete run for a target that was never started, so that nobody takes it as clean. */
export function notRun({ target, choice }: Planned, machine: Machine, reason: Reason): Run {
  const run = { ...emptyRun(target.name, choice.tool, machine), ...scopeOf(target, choice, {}) };
  return conceal({ ...run, command: target.command, reasons: [reason] }, secretsOf(target));
}

/** The runs of some jobs. Those that have not ended are incomplete, for this reason. */
export function runsOf(jobs: Job[], machine: Machine, unfinished: Reason): Run[] {
  return jobs.filter(({ skipped }) => !skipped).map((job) => job.run ?? notRun(job, machine, unfinished));
}

/** A pull request waits for every shard under each tool, so a shard reports also where it had nothing to run. */
export function emptyShardRuns(runs: Run[], tools: RunTool[], machine: Machine): Run[] {
  const idle = tools.filter((tool) => !runs.some((run) => run.tool === tool));
  return idle.map((tool) => emptyRun(EMPTY_SHARD, tool, machine));
}

export const wasStarted = (run: Run | undefined): boolean => run?.durationMs !== undefined;
