import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { Reason } from "@/core/schema/upload";
import type { ReasonCode } from "@/core/schema/vocabulary";
import { annotate } from "@/agent/context/annotate";
import type { Gpu } from "@/agent/context/gpus";
import { machineOf } from "@/agent/context/machine";
import type { TimeLimit } from "@/agent/shared/process/time-limit";
import type { RunContext } from "../run-context";
import type { RunOptions } from "../options";
import { runTarget, type Target } from "../run-target";
import { hasPatterns, judge, matcher } from "./expectation";
import { variablesFor } from "./gpu-pool";
import { blindSpotOf } from "./host-only";
import type { ListedTarget } from "./listed-target";
import type { ListProgress } from "./list-progress";
import { type Job, notRun } from "./results";

/** The longest that Node's timers hold. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
/** What a tool may say of a program that did its work all the same. */
const HARMLESS: readonly ReasonCode[] = ["not-instrumented", "reports-missing", "context-lost"];
const OF_A_SKIP: readonly ReasonCode[] = ["not-instrumented", "program-failed"];

export interface Pass {
  context: RunContext;
  progress: ListProgress;
  /** By the target's name. */
  jobs: Map<string, Job>;
  /** The targets that an earlier pass found to use no GPU. */
  hostOnly: Set<ListedTarget>;
}

/** Runs a job on its GPUs, and notes in it what came of that. */
export async function runJob(job: Job, gpus: Gpu[], { context, progress, jobs, hostOnly }: Pass): Promise<void> {
  const { node, where, options, interruption } = context;
  const obstacle = obstacleTo(job.target, jobs);
  if (obstacle) {
    job.run = notRun(job, machineOf(node), obstacle);
    return progress.ended(job, []);
  }
  const { name, named, formerTarget, filters, command, cwd, env, expectation } = job.target;
  const mayBeHostOnly = job.target.isFixture || hostOnly.has(job.target) || (options.skipHostOnly && !blindSpotOf(job));
  let skipped: string | undefined;
  const target: Target = {
    ...{ name, named, formerTarget, filters },
    ...{ command, cwd, directory: relative(where.root, cwd) || ".", env: { ...env, ...variablesFor(gpus) } },
    needsStatus: mayBeHostOnly || expectation?.skipCode !== undefined,
    hasOneStream: hasPatterns(expectation) || job.target.limitAfter !== undefined,
    async judge(exit, output) {
      const judgement = expectation && (await judge(expectation, exit, output));
      if (judgement && "skipped" in judgement) skipped = judgement.skipped;
      return judgement;
    },
  };
  progress.started(job);
  const run = await runTarget(target, job.choice, {
    machine: machineOf(node, gpus),
    ...limitOf(job.target, options),
    testTimeoutMs: options.testTimeout,
    isRank: Boolean(context.rank),
    interrupt: interruption.signal,
    keepOutput: options.programOutput,
    unattended: true,
    takeOutput: (output, failed) => progress.keepOutput(job, output, failed),
  });
  [job.run] = await annotate([run], where, options.source);
  const isHostOnly = run.reasons.length > 0 && run.reasons.every(({ code }) => code === "not-instrumented");
  // What a test found before it gave up still counts, and so does a crash or a failure of the tool.
  if (run.sites.length === 0 && run.reasons.every(({ code }) => OF_A_SKIP.includes(code))) {
    job.skippedItself = skipped !== undefined;
    job.skipped = skipped ?? (isHostOnly && mayBeHostOnly ? "It gave the tool nothing to check." : undefined);
    if (job.skipped && !job.skippedItself) hostOnly.add(job.target);
  }
  progress.ended(job, gpus);
}

function obstacleTo({ command, cwd, needs = [], requiredFiles = [] }: ListedTarget, jobs: Pass["jobs"]): Reason | null {
  if (command.length === 0) {
    const message = "Not started: ctest finds no program for it. Build it, or name its --build-config.";
    return { code: "program-missing", message };
  }
  const failed = needs.find((name) => !hasPassed(jobs.get(name)));
  if (failed) return { code: "no-output", message: `Not started: its fixture's set-up, ${failed}, failed.` };
  const absent = [".", ...requiredFiles].map((file) => resolve(cwd, file)).find((file) => !existsSync(file));
  return absent ? { code: "no-output", message: `Not started: ${absent} does not exist.` } : null;
}

function hasPassed(job: Job | undefined): boolean {
  if (!job?.run || job.skipped) return true;
  return job.run.reasons.every(({ code }) => HARMLESS.includes(code));
}

/** As in ctest, the command line's limit is for the targets that have none of their own. */
function limitOf({ timeoutMs, limitAfter }: ListedTarget, { timeout, timeoutFactor = 1 }: RunOptions): TimeLimit {
  const scaled = (ms: number): number => Math.min(Math.ceil(ms * timeoutFactor), MAX_TIMEOUT_MS);
  const first = { timeoutMs: timeoutMs === undefined ? timeout : scaled(timeoutMs) };
  if (!limitAfter) return first;
  const matches = matcher(limitAfter.patterns);
  return { ...first, newLimit: async (file) => ((await matches(file)) ? scaled(limitAfter.timeoutMs) : undefined) };
}
