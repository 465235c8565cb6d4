/** Tests commonly skip themselves where the GPU does not work, which must not pass for a clean result. */
import { groupBy } from "@/core/base/group";
import type { Skip } from "@/core/schema/upload";
import type { Node } from "@/agent/context/machine";
import { tell } from "@/agent/shared/terminal";
import { blindSpotOf } from "./host-only";
import type { Job } from "./results";

/** CUDA_VISIBLE_DEVICES alone is no proof of one. */
const hasGpu = ({ cards, gpus }: Node): boolean => cards.length > 0 && gpus.length > 0;

/** Where skips leave nothing checked, their runs are kept after all, and are incomplete. */
export function doubtSkips(jobs: Job[], node: Node, isShard: boolean): void {
  const byTool = [...groupBy(jobs, ({ choice }) => choice.tool).values()];
  const suspect = byTool.filter((group) => group.some(({ skippedItself }) => skippedItself));
  // One shard's few tests may well all be host-only.
  if (!isShard || !hasGpu(node)) suspect.push(jobs);
  const doubted = suspect.flatMap(skipsIfNothingChecked);
  if (doubted.length === 0) return;
  tell("every target was skipped, so nothing was checked; `raceboard doctor` says what this node lacks");
  for (const job of doubted) job.skipped = undefined;
}

function skipsIfNothingChecked(jobs: Job[]): Job[] {
  const checked = jobs.filter(({ skipped }) => !skipped);
  if (!checked.every(({ target }) => target.isFixture)) return [];
  return jobs.filter(({ run, skipped, target }) => run && skipped && (checked.length === 0 || !target.isFixture));
}

/** What an upload says was skipped. A skip that was doubted is named here and has a run too. */
export function skipsOf(jobs: Job[]): Skip[] {
  return jobs
    .filter(({ skipped, skippedItself }) => skipped || skippedItself)
    .map(({ target, choice }) => ({ target: target.name, tool: choice.tool }));
}

/** On a broken node every test looks host-only, so the flag is advised only once another has used the GPU. */
export function hostOnlyHint(jobs: Job[], node: Node, hasFlag = false): string | undefined {
  const kept = jobs.filter(({ skipped, skippedItself }) => !skipped && !skippedItself);
  const unchecked = kept.filter(({ run }) => run?.reasons[0]?.code === "not-instrumented");
  if (hasFlag) {
    const job = unchecked.find(blindSpotOf);
    return job && `--skip-host-only did not skip ${job.target.name}: ${blindSpotOf(job)}`;
  }
  if (unchecked.every(blindSpotOf)) return undefined;
  const gpuWorks = hasGpu(node) && kept.some(({ run }) => run && (run.reasons.length === 0 || run.sites.length > 0));
  return gpuWorks
    ? "leave out the tests that use no GPU with a filter, or with --skip-host-only"
    : "nothing shows that this node's GPU works; `raceboard doctor` says what the node lacks";
}
