// Whether the way in which a run ended is accounted for.
import { isDeviceFault } from "../identity/consequences";
import type { Report } from "../schema/report";
import type { Reason, Run } from "../schema/upload";
import type { Suite } from "../schema/suite";
import type { ReasonCode } from "../schema/vocabulary";

/** How a run ended. A stored run has these fields. */
export interface Ending {
  reasons: Reason[];
  /** Whether the tool ended a kernel, or the program, at one of the run's findings. */
  faulted: boolean;
  command?: string[];
  settings?: Record<string, string>;
  /** Set when the agent followed its tests. Its reasons then leave out the tests that a fault aborted. */
  suite?: Suite | null;
}

/** AddressSanitizer ends the program at its report, and PyTorch's sanitizer the test. */
export const aborts = (report: Report): boolean =>
  isDeviceFault(report) || report.kind === "crash" || report.tool === "asan" || report.tool === "torch-csan";

export function endingOf(run: Pick<Run, "reasons" | "sites" | "command" | "settings" | "suite">): Ending {
  const { reasons, sites, command, settings, suite } = run;
  return { reasons, command, settings, suite, faulted: sites.some(({ report }) => aborts(report)) };
}

const BEHIND_A_FAULT: Reason = {
  code: "context-lost",
  message: "A fault ended its kernel, so the code behind it was not checked.",
};

const IN_A_TEST: Reason = {
  code: "context-lost",
  message: "A fault ended its kernel, so the rest of that test was not checked.",
};

/** Why a run checked less than its scope. A fault need not leave an error behind it to have hidden the rest. */
export function gapsOf({ reasons, faulted, suite }: Ending): Reason[] {
  if (!faulted || reasons.some(({ code }) => code === "context-lost")) return reasons;
  return [...reasons, suite?.uncleared ? IN_A_TEST : BEHIND_A_FAULT];
}

/** What a fault does to the test that it strikes. */
const ABORTS: readonly ReasonCode[] = ["context-lost", "program-failed", "crashed"];

/** As `gtest_discover_tests` writes it. Any other command may hold a thousand tests. */
function runsOneTest(command: string[]): boolean {
  const filter = command.findLast((word) => word.startsWith("--gtest_filter="));
  return /=[\w/]+\.[\w/]+$/.test(filter ?? "");
}

/**
 * The gaps that a run's own findings do not excuse. A fault excuses the test that it aborted, and nothing else does:
 * a leak or a race fails no test, and the tests behind a fault or a flood went unchecked.
 */
export function unexcused(ending: Ending): Reason[] {
  const { faulted, command = [], settings = {} } = ending;
  if (ending.suite?.uncleared) return ending.reasons;
  if (faulted && runsOneTest(command)) return ending.reasons.filter(({ code }) => !ABORTS.includes(code));
  // The context then outlives the fault, and the kernels behind it are checked.
  return settings["destroy-on-device-error"] === "kernel" ? ending.reasons : gapsOf(ending);
}

export const isAccountedFor = (ending: Ending): boolean => unexcused(ending).length === 0;
