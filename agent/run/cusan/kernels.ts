// The agent's part in the detector of races inside kernels: see docs/reference/kernels.md.
import type { Reason } from "@/core/schema/upload";
import { plural } from "@/agent/shared/terminal";
import type { ProcessRecords } from "./records";

export const KERNEL_MODES = ["auto", "exact", "sample", "off"] as const;
export type KernelMode = (typeof KERNEL_MODES)[number];

/** The detector's variables as `NAME=value` words: a run is reproduced only with them. */
export function kernelVariables(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env)
    .filter(([name, value]) => /^CUSAN_KERNELS(_|$)/.test(name) && value)
    .map(([name, value = ""]) => `${name}=${value}`)
    .sort();
}

/** What keeps one process's kernels from having been checked and heard in full. */
export function kernelReasons({ name, counters }: ProcessRecords): Reason[] {
  const { droppedKernelRecords = 0, kernelCheckFailures = 0 } = counters;
  const reasons: Reason[] = [];
  if (droppedKernelRecords > 0) {
    const message = `The kernels of ${name} found more than they could send: ${plural(droppedKernelRecords, "record")} dropped.`;
    reasons.push({ code: "reports-missing", message });
  }
  if (kernelCheckFailures > 0) {
    reasons.push({ code: "tool-failed", message: `Not all kernels of ${name} could be checked. The notes say why.` });
  }
  return reasons;
}

/** A mode that was asked for is a check that was expected, so its absence must not pass for a clean run. */
export function missingProbes(mode: KernelMode | undefined, settings: Record<string, string> = {}): Reason[] {
  if (mode === undefined || mode === "off" || "kernels" in settings) return [];
  const message = `--kernels ${mode} found no kernel to check. A program that cusan-clang++ builds needs --cusan-kernels.`;
  return [{ code: "not-instrumented", message }];
}
