import { mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import { SiteCollector } from "@/core/identity/site-collector";
import { reasonsFor } from "../cusan/evidence";
import { kernelVariables, missingProbes, skipsKernels } from "../cusan/kernels";
import { readRecords, type ProcessRecords } from "../cusan/records";
import type { Detection, Exit, Runner } from "./runner";

export { isInstrumented } from "../cusan/instrumented";

/** ThreadSanitizer's options that hide reports. */
const FILTERS = /\b(suppressions=[^\s:]|report_bugs=(0|false|no)|ignore_\w+=(1|true|yes))/;

/**
 * The detector is inside the program, so the command runs as it is: it may be a launcher around instrumented
 * children. Flags for the tool are ThreadSanitizer's options, as `name=value`.
 */
export const cusanRunner: Runner = async ({ command, toolArgs, kernels, scratch, environment = process.env }) => {
  const stray = toolArgs.find((arg) => !/^\w+=/.test(arg));
  if (stray !== undefined) {
    const message = `CuSan takes ThreadSanitizer's options as name=value, not "${stray}".`;
    return { refused: { code: "tool-failed", message } };
  }
  const folder = resolve(scratch, "records");
  await mkdir(folder, { recursive: true });
  const options = [environment.TSAN_OPTIONS, ...toolArgs].filter(Boolean).join(" ");
  const mode: Record<string, string> = kernels ? { CUSAN_KERNELS: kernels } : {};
  const variables = [
    ...(toolArgs.length > 0 ? [`TSAN_OPTIONS=${toolArgs.join(" ")}`] : []),
    ...kernelVariables({ ...environment, ...mode }),
  ];
  return {
    argv: [...command],
    env: { CUSAN_RECORDS: folder, TSAN_OPTIONS: options, ...mode },
    reproduce: variables.length > 0 ? ["env", ...variables, ...command] : [...command],
    collect: async (exit) => {
      const found = await collectRecords(folder, exit);
      return {
        ...found,
        reasons: found.reasons.length > 0 ? found.reasons : missingProbes(kernels, found.settings),
        filtered: FILTERS.test(options) || skipsKernels(found.settings),
      };
    },
  };
};

/** What the processes of one run wrote to `folder`. */
export async function collectRecords(folder: string, exit: Exit): Promise<Detection> {
  return detectionOf(await readRecords(folder), exit);
}

export function detectionOf(processes: ProcessRecords[], exit: Exit): Detection {
  const collector = new SiteCollector();
  const counters = new Map([["processes", processes.length]]);
  for (const records of processes) {
    for (const report of records.reports) collector.add(report);
    for (const [name, value] of Object.entries(records.counters)) counters.set(name, (counters.get(name) ?? 0) + value);
  }
  return {
    sites: collector.sites,
    reasons: reasonsFor(processes, exit),
    notes: [...new Set(processes.flatMap(({ notes }) => notes))],
    counters: Object.fromEntries(counters),
    settings: Object.fromEntries(processes.flatMap(({ settings }) => Object.entries(settings))),
  };
}
