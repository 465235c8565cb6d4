import type { Reason } from "@/core/schema/upload";
import type { Exit } from "@/agent/shared/process/ending";
import { kernelReasons } from "./kernels";
import { RECORDS_VERSION, type ProcessRecords } from "./records";

const NO_CUDA =
  "No process used CUDA, so CuSan checked nothing. It cannot see into one that drops LD_PRELOAD or runs on another node.";

/**
 * Why a run is not complete. Empty only if the runtime started and reached its end in every process.
 * `silence` explains a run in which it started in none.
 */
export function reasonsFor(processes: ProcessRecords[], exit: Exit, silence = NO_CUDA): Reason[] {
  const damage = [...processes.flatMap(damageOf), ...processes.flatMap(kernelReasons)];
  // The agent names its own reason, and processes that it stopped are bound to be unfinished.
  if (exit.stoppedBy) return damage;
  const endings = processes.flatMap(endingOf);
  const explained = endings.some(({ code }) => code === "crashed");
  const unchecked: Reason[] =
    processes.length > 0 ? gapsOf(processes) : [{ code: "not-instrumented", message: silence }];
  return [...(explained ? [] : failureOf(exit)), ...endings, ...damage, ...unchecked];
}

/** Each once, since all ranks tend to have the same. */
function gapsOf(processes: ProcessRecords[]): Reason[] {
  return [...new Map(processes.flatMap(({ gaps }) => gaps).map((gap) => [gap.message, gap])).values()];
}

function failureOf({ code, signal }: Exit): Reason[] {
  if (signal) return [{ code: "crashed", message: `The program was killed by ${signal}.` }];
  return code === 0 ? [] : [{ code: "program-failed", message: `The program exited with status ${code}.` }];
}

function endingOf({ name, ending }: ProcessRecords): Reason[] {
  if (ending === "finished") return [];
  if (ending === "crashed") return [{ code: "crashed", message: `${name} crashed; its output has the stack.` }];
  return [{ code: "cut-short", message: `${name} did not reach its end.` }];
}

function damageOf({ name, version, unreadableLines }: ProcessRecords): Reason[] {
  if (version !== null && version > RECORDS_VERSION) {
    return [{ code: "tool-failed", message: `${name} was built with a newer CuSan than this agent reads. Update it.` }];
  }
  if (version !== null && unreadableLines === 0) return [];
  return [{ code: "reports-missing", message: `Some of the records of ${name} could not be read.` }];
}
