import { mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import { SiteCollector } from "@/core/identity/site-collector";
import { reasonsFor } from "../cusan/evidence";
import { kernelVariables, missingProbes } from "../cusan/kernels";
import { preparePreload } from "../cusan/preload";
import { readRecords, type ProcessRecords } from "../cusan/records";
import { cusanNarrowing } from "../scope/narrowing";
import type { Detection, Runner, RunRequest } from "./runner";
import type { Exit } from "@/agent/shared/process/ending";

export { isInstrumented } from "../cusan/instrumented";

/** The value of each setting under which a process sees less. A run sees no more than its blindest process. */
const NARROWER: Record<string, string> = { host: "pinned", launches: "formulas" };

/**
 * The detector is inside the program, preloaded or linked in, so the command may be a launcher around its children.
 * Flags for the tool are ThreadSanitizer's options, as `name=value`.
 */
export const cusanRunner: Runner = async (request) => {
  const { command, toolArgs, kernels, scratch, cwd, interrupt, environment = process.env } = request;
  const stray = toolArgs.find((arg) => !/^\w+=/.test(arg));
  if (stray !== undefined) {
    const message = `CuSan takes ThreadSanitizer's options as name=value, not "${stray}".`;
    return { refused: { code: "tool-failed", message } };
  }
  const folder = resolve(scratch, "records");
  await mkdir(folder, { recursive: true });
  const { argv, env, lacks } = await preparePreload({ command, cwd, environment }, resolve(scratch), interrupt);
  const options = [environment.TSAN_OPTIONS, ...toolArgs].filter(Boolean).join(" ");
  return {
    argv,
    env: { ...env, CUSAN_RECORDS: folder, TSAN_OPTIONS: options, ...(kernels && { CUSAN_KERNELS: kernels }) },
    reproduce: reproduceOf(request),
    collect: async (exit) => {
      const processes = await readRecords(folder);
      const found = detectionOf(processes, exit, lacks.runtime);
      return {
        ...found,
        reasons: found.reasons.length > 0 ? found.reasons : missingProbes(kernels, found.settings),
        notes: [...(processes.length > 0 ? Object.values(lacks) : []), ...found.notes],
        filtered: Object.keys(cusanNarrowing(options, found.settings, cwd)).length > 0,
      };
    },
  };
};

/** The libraries' paths are each node's own, so the command goes through the agent again. */
function reproduceOf({ command, toolArgs, kernels, environment = process.env }: RunRequest): string[] {
  const variables = kernelVariables(environment);
  if (environment.CUSAN_OBSERVE) variables.push(`CUSAN_OBSERVE=${environment.CUSAN_OBSERVE}`);
  const flags = [...(kernels ? ["--kernels", kernels] : []), ...toolArgs.flatMap((arg) => ["--tool-arg", arg])];
  const start = variables.length > 0 ? ["env", ...variables] : [];
  return [...start, "raceboard", "run", "--tool", "cusan", ...flags, "--", ...command];
}

export function detectionOf(processes: ProcessRecords[], exit: Exit, noRuntime?: string): Detection {
  const collector = new SiteCollector();
  const counters = new Map([["processes", processes.length]]);
  for (const records of processes) {
    for (const report of records.reports) collector.add(report);
    for (const [name, value] of Object.entries(records.counters)) counters.set(name, (counters.get(name) ?? 0) + value);
  }
  const settings = processes.flatMap((records) => Object.entries(records.settings));
  return {
    sites: collector.sites,
    reasons: reasonsFor(processes, exit, noRuntime),
    notes: [...new Set(processes.flatMap(({ notes }) => notes))],
    counters: Object.fromEntries(counters),
    settings: Object.fromEntries([...settings, ...settings.filter(([name, value]) => NARROWER[name] === value)]),
  };
}
