/** One report of ThreadSanitizer, or of ConcurrencySanitizer, which prints the same shape. */
import type { Kind } from "@/core/schema/kinds";
import type { Access, Report, Stack } from "../../schema/report";
import { NUMBERED_FRAME, readFrame } from "../common/sanitizer-frames";
import { toCount, toDim3, toDirection, toHex } from "../common/values";

export const HEADER = /WARNING: (Thread|Concurrency)Sanitizer: /;
const ACCESS = /^(?:previous )?(atomic )?(read-modify-write|read|write|access|modifying access|read-only access)\b/i;
const LOCKING = /^Mutex \w+ acquired here while holding/;
const STREAM_FIBER = /^Thread (T\d+) '(?=[^']*stream)([^']*)'/i;
const CUSAN_STREAM = / by ((?:default stream|(?:per-thread )?stream \d+)(?: of device \d+)?|MPI request)/;
const CUSAN_OPERATION = / by [^(]{0,200}\(((?:kernel |cuda|MPI_).*)/s;
const CUSAN_ESTIMATE = /The kernel is taken to touch/;

const THREAD_KINDS: [RegExp, Kind][] = [
  [/^(?:data race|race on)/, "host-race"],
  [/^heap-use-after-free/, "use-after-free"],
  [/^lock-order-inversion/, "lock-order"],
  [/mutex|thread leak|signal/, "thread-error"],
];
const DEVICE_KINDS: [RegExp, Kind][] = [
  [/unknown origin/, "unknown-origin-race"],
  [/^intra-(?:wave|warp)/, "intra-warp-race"],
  [/^data race/, "kernel-race"],
];

function accessOf(line: string, [, atomic, direction]: RegExpExecArray): Access {
  return {
    direction: atomic ? "atomic" : toDirection(direction),
    size: toCount(/ of size (\d+)/.exec(line)?.[1]),
    address: toHex(/ at (0x[0-9a-f]+)/.exec(line)?.[1]),
    block: toDim3(/block \(([\d, ]+)\)/.exec(line)?.[1]),
    thread: toDim3(/thread \(([\d, ]+)\)/.exec(line)?.[1]),
    lane: toCount(/lane (\d+)/.exec(line)?.[1]),
    actor: / by (main thread|thread T\d+)/.exec(line)?.[1],
    stream: CUSAN_STREAM.exec(line)?.[1],
    operation: line.endsWith("):") ? CUSAN_OPERATION.exec(line.slice(0, -2))?.[1] : undefined,
  };
}

/** CuSan's advice, which also says when the race rests on an estimate. */
function readHint(report: Report, hint: string): void {
  report.hint = hint;
  if (CUSAN_ESTIMATE.test(hint)) Object.assign(report, { possible: true, severity: "warning" });
}

function overlapOf([one, other]: Access[]): Report["overlap"] {
  if (!one?.address || !one.size || !other?.address || !other.size) return undefined;
  const distance = Number(BigInt(other.address) - BigInt(one.address));
  const size = distance >= 0 ? Math.min(one.size - distance, other.size) : Math.min(other.size + distance, one.size);
  return size > 0 ? { address: distance >= 0 ? other.address : one.address, size } : undefined;
}

function allocationOf(line: string): Report["allocation"] {
  const what = /^(?:Location|Address \w+) is (.*)/.exec(line)?.[1];
  if (what === undefined) return undefined;
  return {
    name: /'(.*)'/.exec(what)?.[1] ?? what.split(/ of size| at 0x|\.$/)[0],
    size: toCount(/ of size (\d+)/.exec(what)?.[1]),
    address: toHex(/ at (0x[0-9a-f]+)/.exec(what)?.[1]),
  };
}

/** All that a line which is no frame adds to a report's identity. Of an access, that is its direction. */
export function sortOfHeading(line: string): string {
  return ACCESS.exec(line)?.[0] ?? (LOCKING.test(line) ? "locking" : "other");
}

/** Reads a line that is no frame, and says what the frames below it would be. `ends` stacks lead to accesses. */
function readHeading(report: Report, line: string, role: "device" | "host", ends: number): Stack {
  const label = line.slice(0, 200).replace(/:$/, "");
  const access = ACCESS.exec(line);
  if (access && report.accesses.length < 2) {
    const index = report.accesses.push(accessOf(line, access)) - 1;
    return { role, access: index, label: role === "host" ? "Host" : "Device", frames: [] };
  }
  if (LOCKING.test(line) && ends < 2) return { role, access: ends, label, frames: [] };

  const fiber = STREAM_FIBER.exec(line);
  for (const one of report.accesses) {
    if (fiber && one.actor === `thread ${fiber[1]}`) one.stream = fiber[2];
  }
  const allocation = allocationOf(line);
  report.allocation ??= allocation;
  return { role: allocation ? "allocation" : "context", label, frames: [] };
}

/** Reads a report from its trimmed lines, the first being the `WARNING:`. */
export function readSanitizerReport([header = "", ...body]: string[], raw: string): Report {
  const [start = "", sanitizer] = HEADER.exec(header) ?? [];
  const onDevice = sanitizer === "Concurrency";
  const role = onDevice ? "device" : "host";
  const message = header.slice(start.length).replace(/ \(pid=\d*\)?$/, "");
  const kind = (onDevice ? DEVICE_KINDS : THREAD_KINDS).find(([pattern]) => pattern.test(message))?.[1] ?? "unknown";
  const detail = kind === "unknown" || kind === "thread-error" ? message.split(" (")[0] : undefined;
  const tool = onDevice ? "csan" : "tsan";
  const report: Report = { tool, kind, detail, severity: "error", message, accesses: [], stacks: [], raw };

  let stack: Stack = { role, access: 0, label: "Host", frames: [] };
  let ends = 0;
  for (const line of body) {
    if (NUMBERED_FRAME.test(line)) {
      if (stack.frames.push(readFrame(line.replace(NUMBERED_FRAME, "").trim())) > 1) continue;
      report.stacks.push(stack);
      if (stack.access !== undefined) ends++;
    } else if (line.startsWith("Hint: ") && report.accesses.some((access) => access.operation)) {
      readHint(report, line.slice("Hint: ".length));
    } else if (line !== "") {
      stack = readHeading(report, line, role, ends);
    }
  }
  if (report.hint) report.overlap = overlapOf(report.accesses);
  // A report with no access, such as a thread leak, is about its first stack.
  const [first] = report.stacks;
  if (first && report.accesses.length === 0 && first.access === undefined) Object.assign(first, { role, access: 0 });
  return report;
}
