import type { Kind } from "../schema/kinds";
import type { Frame, Report, Stack } from "../schema/report";
import { endsOf } from "./fingerprint";

/**
 * The results that CUDA documents as leaving the process unable to go on, so that every later call repeats them:
 * illegal address, launch time-out, assert, and the hardware's faults up to launch failure and tensor memory leak.
 */
const STICKY_CODES: ReadonlySet<number> = new Set([700, 702, 710, 714, 715, 716, 717, 718, 719, 721]);
/** Before CUDA 10.1 the runtime numbered its errors differently, so names count too. */
const STICKY_NAMES = /IllegalAddress|LaunchFailure|MisalignedAddress|IllegalInstruction|ErrorAssert|^sticky error/i;

const DEVICE_FAULTS: ReadonlySet<Kind> = new Set([
  "out-of-bounds",
  "misaligned",
  "invalid-access",
  "hardware-exception",
  "device-heap-error",
  "barrier-error",
  "device-assert",
]);
/** A copy or a free can have these too. */
const IN_KERNELS: ReadonlySet<Kind> = new Set(["use-after-free", "use-before-alloc", "unknown"]);

/** Whether a report shows that the CUDA context is lost. */
export function isStickyError(report: Report): boolean {
  if (report.kind !== "api-error") return false;
  return STICKY_CODES.has(report.api?.code ?? 0) || STICKY_NAMES.test(report.detail ?? "");
}

/** Whether the tool ends the kernel at this report. An unknown report from a kernel may well be such a fault. */
export function isDeviceFault(report: Report): boolean {
  if (IN_KERNELS.has(report.kind)) return report.stacks.some((stack) => stack.role === "device");
  return DEVICE_FAULTS.has(report.kind);
}

/** Drivers that cannot name a kernel's fault, as on Windows, answer each later call with an unknown error. */
export function isUnknownError(report: Report): boolean {
  return report.kind === "api-error" && /^(?:cudaErrorUnknown|CUDA_ERROR_UNKNOWN)$/.test(report.detail ?? "");
}

/** Whether a report is a line of the driver's own error log, which CUDA 13 prints beside the failed call's report. */
export function isDriverMessage(report: Report): boolean {
  return report.kind === "api-error" && report.api === undefined;
}

/** One call may be asked about for each of many messages. */
const callers = new WeakMap<Stack[], Frame | undefined>();

function callerOf(report: Report): Frame | undefined {
  if (!callers.has(report.stacks)) callers.set(report.stacks, endsOf(report)[0]?.marks[0]);
  return callers.get(report.stacks);
}

/** Whether a driver's message may be about this failed call: both come from one place, as far as their stacks show. */
export function mayExplain(message: Report, call: Report): boolean {
  if (call.api === undefined) return false;
  const [ours, theirs] = [callerOf(message), callerOf(call)];
  return !ours || !theirs || (ours.function === theirs.function && ours.line === theirs.line);
}

/** Whether a report is only the program asking for the error that `earlier` has shown. */
export function repeatsError(report: Report, earlier: Report): boolean {
  const asks = /^cuda(?:GetLastError|PeekAtLastError)$/.test(report.api?.call ?? "");
  return asks && earlier.api?.code !== undefined && report.api?.code === earlier.api.code;
}
