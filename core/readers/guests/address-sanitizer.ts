/** AddressSanitizer, on the host and in ROCm's kernels. LeakSanitizer and UBSan report a crash in the same words. */
import { upperFirst } from "@/core/base/words";
import type { Kind } from "@/core/schema/kinds";
import type { Access, Allocation, Report, Stack } from "@/core/schema/report";
import type { Tool } from "@/core/schema/vocabulary";
import type { GuestFormat } from "./guest-format";
import { isWholeFrame, NUMBERED_FRAME, readNumberedFrame } from "../common/sanitizer-frames";
import { toCount, toDim3, toDirection, toHex } from "../common/values";

/** In quotes and with no process id, the words are a script's or a test's that looks for them. */
const HEADER =
  /(?:==\d{1,10}== ?|(?<!["'`]))ERROR: (?:HW)?(Address|Leak|UndefinedBehavior)Sanitizer: (?!detected memory)/;
const OWN_LINE =
  /^(?:#\d+ |(?:READ|WRITE) of size |(?:Address )?0x[0-9a-f]+ is (?:located|a wild)|(?:freed|(?:previously )?allocated) by thread |Thread (?:T\d|ids and)|\d+ : 0x|This frame has |\[\d+, \d+\) '|==\d+==(?:The signal|Hint)|HINT: |SUMMARY: \w+Sanitizer)/;
const ACCESS = /^(READ|WRITE) of size (\d+) (?:at (0x[0-9a-f]+) (thread T\d+)?|in workgroup id \(([\d, ]+)\))?/;
const SIGNAL_ACCESS = /caused by a (READ|WRITE) memory access/;
const LANE = /^(\d+) : (0x[0-9a-f]+)/;
const LOCATED = /^0x[0-9a-f]+ is located (\d+) bytes (after|before|inside|to the right|to the left)\b/;
const VARIABLE = /^\[(\d+), (\d+)\) '([^']*)'[^<]*<== Memory access at offset (\d+)/;
const CRASH = /^(?:SEGV|BUS|FPE|ILL|ABRT|TRAP|stack-overflow|access-violation)$/;

const TOOLS: Record<string, Tool> = { Address: "asan", Leak: "lsan", UndefinedBehavior: "ubsan" };

/** The fault's name, without the addresses and sizes that follow it. */
function faultOf(message: string): string {
  if (message.startsWith("attempting free on")) return "bad-free";
  const [words = ""] = message.slice(0, 200).split(/ on |:| \(| \d/);
  return words.replace(/^attempting /, "").trim() || "error";
}

function kindOf(fault: string, onDevice: boolean): Kind {
  if (!onDevice) return CRASH.test(fault) ? "crash" : "host-memory-error";
  return fault.endsWith("flow") ? "out-of-bounds" : fault.endsWith("after-free") ? "use-after-free" : "invalid-access";
}

function accessOf([, direction, size, address, actor, block]: RegExpExecArray): Access {
  return {
    direction: toDirection(direction),
    size: toCount(size),
    address: toHex(address),
    actor,
    block: toDim3(block),
  };
}

/** The first byte past the end is 0 bytes after it to this tool, and 1 in a report. */
function placed(relation: Allocation["relation"], bytes: number | undefined): Allocation {
  return { relation, distance: relation === "after" && bytes !== undefined ? toCount(`${bytes + 1}`) : bytes };
}

function allocationOf(line: string): Allocation | undefined {
  const variable = VARIABLE.exec(line);
  if (variable) {
    const [start = 0, end = 0, , offset = 0] = variable.slice(1).map(toCount);
    const relation = offset < start ? "before" : offset < end ? "inside" : "after";
    const distance = Math.abs(offset - (relation === "after" ? end : start));
    return { name: variable[3], size: toCount(`${end - start}`), ...placed(relation, distance) };
  }
  const [, distance, side] = LOCATED.exec(line) ?? [];
  if (side === undefined) return undefined;
  const region = / (\d+)-byte region \[(0x[0-9a-f]+)/.exec(line);
  const global = /\((0x[0-9a-f]+)\) of size (\d+)/.exec(line);
  return {
    name: /global variable '([^']*)'/.exec(line)?.[1],
    address: toHex(region?.[2] ?? global?.[1]),
    size: toCount(region?.[1] ?? global?.[2]),
    ...placed(/after|right/.test(side) ? "after" : side === "inside" ? "inside" : "before", toCount(distance)),
  };
}

function readDetail(report: Report, line: string): void {
  const access = ACCESS.exec(line) ?? SIGNAL_ACCESS.exec(line);
  if (access) report.accesses[0] ??= accessOf(access);
  const [first] = report.accesses;
  const lane = LANE.exec(line);
  if (lane && first && !first.address) Object.assign(first, { lane: toCount(lane[1]), address: toHex(lane[2]) });
  // An address between two globals is told of both.
  const allocation = allocationOf(line);
  const nearest = report.allocation?.distance ?? Infinity;
  if (allocation && (allocation.distance ?? 0) < nearest) report.allocation = allocation;
}

function stackUnder(heading: string): Stack | undefined {
  const label = heading.slice(0, 200).replace(/(?: here)?:$/, "");
  if (heading.includes("located in stack")) return { role: "allocation", label: "The variable's function", frames: [] };
  if (!heading.endsWith("here:")) return undefined;
  const role = heading.includes("allocated") ? "allocation" : "context";
  return { role, label: upperFirst(label), frames: [] };
}

function read([header = "", ...body]: string[], raw: string): Report {
  const [start = "", sanitizer = ""] = HEADER.exec(header) ?? [];
  const message = header.slice(start.length);
  const onDevice = / on amdgpu\b/.test(message);
  const detail = faultOf(message);
  const [tool, kind] = [TOOLS[sanitizer] ?? "asan", kindOf(detail, onDevice)];
  const report: Report = { tool, kind, detail, severity: "error", message, accesses: [], stacks: [], raw };

  let stack: Stack = { role: onDevice ? "device" : "host", access: 0, label: onDevice ? "Device" : "Host", frames: [] };
  for (const line of body) {
    if (!NUMBERED_FRAME.test(line)) {
      readDetail(report, line);
      stack = stackUnder(line) ?? stack;
      continue;
    }
    if (line.startsWith("#0 ") && stack.frames.length > 0) stack = { role: "context", label: "Related", frames: [] };
    if (stack.frames.push(readNumberedFrame(line)) === 1) report.stacks.push(stack);
  }
  return report;
}

export const addressSanitizer: GuestFormat = {
  tool: "asan",
  cue: /(?:Address|Leak|Behavior)Sanitizer|ASan (?:runtime|cannot)/,
  start: (line) => line.search(HEADER),
  belongs: (line) => OWN_LINE.test(line.trim()),
  end: /^SUMMARY: /,
  isWhole(line) {
    const text = line.trim();
    if (NUMBERED_FRAME.test(text)) return isWholeFrame(text);
    return !LOCATED.test(text) || /\)(?: of size \d+)?$/.test(text);
  },
  read,
  aftermath: "The program ended at a sanitizer's report, so nothing after it was checked.",
  notices: [
    [/ERROR: AddressSanitizer failed|AddressSanitizer:? CHECK failed|ASan (?:runtime does not|cannot)/, "tool-failed"],
    [/SUMMARY: AddressSanitizer: (?!\d)|AddressSanitizer:DEADLYSIGNAL/, "reports-missing"],
  ],
};
