import { setMaxListeners } from "node:events";
import type { Reason, Run } from "@/core/schema/upload";
import { machineOf } from "@/agent/context/machine";
import { Checkpoint } from "@/agent/delivery/checkpoint";
import { spoolDirectory } from "@/agent/delivery/spool";
import { conclude, leave, openRun } from "../run-context";
import type { RunOptions } from "../options";
import { plural, tell } from "@/agent/shared/terminal";
import { GpuPool, shareOf } from "./gpu-pool";
import { ListProgress } from "./list-progress";
import type { ListedTarget } from "./listed-target";
import { type Plan, planList } from "./plan";
import { emptyShardRuns, KILLED, runsOf, wasStarted } from "./results";
import { runJob } from "./run-job";
import { schedule } from "./schedule";
import { doubtSkips, hostOnlyHint, skipsOf } from "./skips";

const IN_A_CIRCLE: Reason = { code: "no-output", message: "Not started: it waits for tests that wait for each other." };

/** Runs this shard's part of a list over the node's GPUs, and delivers it all as one upload. */
export async function runList(options: RunOptions): Promise<number> {
  const plan = await planList(options);
  const context = await openRun(options);
  const { node, rules, interruption } = context;
  context.meeting?.keepBusy();
  const jobs = plan.passes.flat();
  const pool = new GpuPool(shareOf(node.gpus, context.rank), options);
  const machine = machineOf(node);
  const shard = plan.shard && plan.shard.count > 1 ? { index: plan.shard.index, count: plan.shard.count } : undefined;
  const revision = { ...context.where.revision, shard: undefined, listShard: shard };
  const runsSoFar = (unfinished: Reason): Run[] => {
    const runs = runsOf(jobs, machine, unfinished);
    return shard ? [...runs, ...emptyShardRuns(runs, plan.tools, machine)] : runs;
  };

  tell(opening(plan, pool));
  const progress = new ListProgress(jobs, options.showOutput);
  const checkpoint = new Checkpoint(spoolDirectory(options), () => {
    return { ...revision, suppressions: rules, skipped: skipsOf(jobs), runs: runsSoFar(KILLED) };
  });
  const { signal } = interruption;
  setMaxListeners(0, signal);
  const hostOnly = new Set<ListedTarget>();
  for (const pass of plan.passes) {
    const byName = new Map(pass.map((job) => [job.target.name, job]));
    for (const job of pass) if (job.skipped) progress.ended(job, []);
    const targets = pass.filter(({ skipped }) => !skipped).map(({ target }) => target);
    await schedule(targets, pool, signal, async ({ name }, gpus) => {
      const job = byName.get(name)!;
      await runJob(job, gpus, { context, progress, jobs: byName, hostOnly });
      await checkpoint.record(
        job.run && !job.skipped ? { run: job.run } : { skip: { target: name, tool: job.choice.tool } },
      );
    });
  }
  progress.end();

  doubtSkips(jobs, node, shard !== undefined);
  const interrupted: Reason = { code: "interrupted", message: `Not started: interrupted by ${String(signal.reason)}.` };
  const runs = runsSoFar(signal.aborted ? interrupted : IN_A_CIRCLE);
  const labels = { ...revision, skipped: skipsOf(jobs) };
  const code = await conclude(context, runs, labels, {
    onStored: () => checkpoint.discard(),
    // The lines above have told of each clean run, and the tally counts those that an interruption cut off.
    isListed: (run) => run.sites.length > 0 || (run.reasons.length > 0 && (wasStarted(run) || !signal.aborted)),
    skipped: jobs.flatMap(({ target, choice, skipped: why }) =>
      why ? [{ target: target.name, tool: choice.tool, why }] : [],
    ),
  });
  tell(progress.tally());
  const hint = hostOnlyHint(jobs, node, options.skipHostOnly);
  if (hint) tell(hint);
  return leave(context, code);
}

function opening({ passes, shard, targetCount }: Plan, { gpus }: GpuPool): string {
  const all = plural(targetCount, "target");
  const place = gpus.length > 0 ? `on ${plural(gpus.length, "GPU")}` : "with no GPU in sight";
  if (!shard) return `running ${all} ${place}`;
  return `running ${passes[0]?.length ?? 0} of ${all} ${place}: shard ${shard.index}/${shard.count}, from ${shard.source}`;
}
