/** A GPU exception as cuda-gdb prints it, live or from a core dump, and as the driver does while it writes one. */
import type { Frame, Report } from "@/core/schema/report";
import { baseName, fileName } from "@/core/base/symbols";
import type { GuestFormat } from "./guest-format";
import { toCount, toDim3, toLine } from "../common/values";

const HEADER =
  /CUDA Exception: (?=[A-Z])|received signal CUDA_EXCEPTION_\d+, |coredump: Detected an exception of type ?/;
const SIGNAL = /(?:received|terminated with) signal CUDA_EXCEPTION/;
const TRIGGER = /^The exception was triggered (?:at PC 0x[0-9a-f]+|in )/;
const FOCUS = /^\[(?:Switching|Current) focus/;
/** With no number, it is where the program stopped. */
const FRAME = /^#\d+\s|^0x[0-9a-f]+ in |<<<\(|\) at \S+:\d+$/;
const DUMPED = /^coredump:\s+(?=#\d+\s|- |Stack trace)/;
const OWN_PLACE = /^at \S+:\d+$/;

function readFrame(line: string): Frame {
  const text = line.replace(/^(?:#\d+\s+)?(?:0x[0-9a-f]+\s+){0,2}(?:in )?/i, "");
  const place = /\sat (\S+):(\d+)$/.exec(text);
  const end = text.search(/<<<\(| \((?:\)|\w+=|\.\.\.|$)/);
  const name = text.slice(0, end < 0 ? place?.index : end).trim();
  return {
    function: /^\?*$/.test(name) ? null : name,
    file: place?.[1] ?? null,
    line: toLine(place?.[2]),
    module: /\) from (\S+)$/.exec(text)?.[1],
  };
}

/** The stop shows one frame, and `bt` all. A backtrace that begins elsewhere is of another thread. */
function stackIn(lines: string[]): Frame[] {
  const traces: string[][] = [];
  for (const line of lines.map((each) => each.replace(DUMPED, ""))) {
    const last = traces.at(-1);
    if (OWN_PLACE.test(line)) last?.push(`${last.pop()} ${line}`);
    else if (last && Number(/^#(\d+)\s/.exec(line)?.[1]) === last.length) last.push(line);
    else if (FRAME.test(line) && !TRIGGER.test(line)) traces.push([line]);
  }
  const stacks = traces.map((trace) => trace.map(readFrame));
  const topOf = ([frame]: Frame[] = []): string => baseName(frame?.function ?? "");
  const top = topOf(stacks[0]);
  return stacks.reduce((best, one) => (one.length > best.length && topOf(one) === top ? one : best), []);
}

/** A warp stops some instructions after its fault, so the line that the exception names is the better one. */
function applyTrigger(frames: Frame[], trigger: string): void {
  const place = /\(([^\s()]+):(\d+)\)$/.exec(trigger.slice(-4096));
  const name = trigger.slice(0, trigger.length - (place?.[0].length ?? 0)).replace(TRIGGER, "");
  const [file, line] = [place?.[1] ?? null, toLine(place?.[2])];
  const [top] = frames;
  if (!top) frames.push({ function: name.trim() || null, file, line });
  else if (file && (!top.file || fileName(top.file) === fileName(file)))
    Object.assign(top, { file: top.file ?? file, line });
  else if (file) frames.unshift({ function: null, file, line });
}

function read([header = "", ...body]: string[], raw: string): Report {
  const message = header.slice(HEADER.exec(header)?.[0].length ?? 0).replace(/\.$| \(\d+\)$/, "");
  const words = message.slice(0, 100).replace("CUDBG_EXCEPTION_", "").replaceAll("_", " ").toLowerCase();
  const frames = stackIn(body);
  const trigger = body.find((line) => TRIGGER.test(line));
  if (trigger) applyTrigger(frames, trigger);
  const focus = body.find((line) => FOCUS.test(line)) ?? "";
  const [block, thread] = [/block \(([\d,]+)\)/, /thread \(([\d,]+)\)/].map((dim) => toDim3(dim.exec(focus)?.[1]));
  return {
    tool: "cuda-gdb",
    kind: "hardware-exception",
    detail: words.replace("out of range", "out-of-range") || undefined,
    severity: "error",
    message,
    accesses: [{ direction: "unknown", block, thread, lane: toCount(/lane (\d+)/.exec(focus)?.[1]) }],
    stacks: frames.length > 0 ? [{ role: "device", access: 0, label: "Device", frames }] : [],
    raw,
  };
}

export const cudaGdb: GuestFormat = {
  tool: "cuda-gdb",
  cue: /CUDA(?: Exception: |_EXCEPTION_)|coredump: Detected/,
  start: (line) => line.search(HEADER),
  belongs(line, above) {
    const text = line.trim();
    // The signal repeats the exception just above it. After anything else it is a new one.
    if (SIGNAL.test(text)) return above.every((own, i) => (i === 0 ? /^CUDA Ex/ : /^$|^\s*The exception/).test(own));
    return [TRIGGER, FOCUS, FRAME, DUMPED, OWN_PLACE].some((own) => own.test(text));
  },
  end: /^\(cuda-gdb\) (?:r|run|c|continue|q|quit|target .*)$|^\[Inferior \d+ .* exited/,
  isWhole(line) {
    const text = line.trim();
    if (FOCUS.test(text)) return text.endsWith("]");
    if (TRIGGER.test(text)) return /:\d+\)$/.test(text);
    if (HEADER.test(text)) return text.startsWith("CUDA") || /(?:\.| \(\d+\))$/.test(text);
    return !FRAME.test(text) || /(?:\) at \S+:\d+|\) from \S+| \(\))$/.test(text);
  },
  read,
  aftermath: "A GPU exception destroyed the CUDA context, so nothing after it ran.",
};
