/** PyTorch's stream sanitizer, which `TORCH_CUDA_SANITIZER=1` turns on. Its stacks are Python's, outermost first. */
import type { Access, Report, Stack } from "@/core/schema/report";
import type { GuestFormat } from "./guest-format";
import { toHex, toLine } from "../common/values";

/** With a quote behind them, the words are a script's or a test's that looks for them. */
const HEADER = /CSAN detected a possible data race(?!["'`])/;
const OWN_LINE =
  /^(?:(?:Previous a|A)ccess by stream |\w+::|(?:writing to|reading from) |(?:With|(?:Tensor|Memory) was [\w-]+ with) stack trace:|Trace for tensor|Memory at data|New allocation on|unsynchronized stream|stream \d+ \(seq|File ")/;
const FRAME = /^File "([^"]*)", line (\d+), in (\S+)$/;
const ACCESS = /^(?:Previous a|A)ccess by stream (\d+)/;
/** The sanitizer's own frames end every stack, wherever PyTorch is installed. */
const MACHINERY =
  /(?:^|[\\/])torch[\\/](?:cuda[\\/]_sanitizer|_utils|utils[\\/]_cuda_trace|_compile|_dynamo[\\/]eval_frame)\.py$/;

const streamNamed = (id = ""): string => (id === "0" ? "default stream" : `stream ${id}`);

function stackUnder(heading: string, accesses: number): Stack {
  if (heading.startsWith("Tensor")) return { role: "allocation", label: "Allocated", frames: [] };
  // Memory that is used again too soon has no accesses to show: its ends are the new allocation and the old one's free.
  if (heading.includes("freed")) return { role: "host", access: 1, label: "Freed", frames: [] };
  if (heading.includes("re-allocated")) return { role: "host", access: 0, label: "Allocated again", frames: [] };
  return { role: "host", access: Math.max(0, accesses - 1), label: "Host", frames: [] };
}

function read([message = "", ...body]: string[], raw: string): Report {
  const address = toHex(/data pointer (\d+)/.exec(raw)?.[1]);
  const accesses: Access[] = [];
  const stacks: Stack[] = [];
  for (const line of body) {
    const stream = ACCESS.exec(line) ?? /^(?:New allocation on )?stream (\d+)/.exec(line);
    const [access, frame] = [accesses.at(-1), FRAME.exec(line)];
    if (frame) {
      const [, file = "", number, name = ""] = frame;
      if (!MACHINERY.test(file)) stacks.at(-1)?.frames.push({ function: name, file, line: toLine(number) });
    } else if (stream && accesses.length < 2) {
      accesses.push({ direction: "unknown", address, stream: streamNamed(stream[1]) });
    } else if (line.endsWith("stack trace:")) {
      stacks.push(stackUnder(line, accesses.length));
    } else if (access?.direction === "unknown") {
      access.operation ??= /^\w+::[\w.]+/.exec(line)?.[0];
      if (/^(?:writing to|reading from) /.test(line)) access.direction = line.startsWith("w") ? "write" : "read";
    }
  }
  for (const { frames } of stacks) frames.reverse();
  const shown = stacks.filter(({ frames }) => frames.length > 0);
  return { tool: "torch-csan", kind: "host-race", severity: "error", message, accesses, stacks: shown, raw };
}

export const torchSanitizer: GuestFormat = {
  tool: "torch-csan",
  cue: /CSAN detected/,
  start: (line) => line.search(HEADER),
  // A frame's line of source may say anything.
  belongs: (line, above) =>
    OWN_LINE.test(line.trim()) || (/^ {4}\S/.test(line) && /^ *File "/.test(above.at(-1) ?? "")),
  // The exception that follows has frames of the same form.
  end: /^Traceback \(|^Trace for tensor|^[-_=]{3,} /,
  isWhole: (line) => !line.trim().startsWith('File "') || FRAME.test(line.trim()),
  read,
  aftermath: "PyTorch's sanitizer raised an exception at its report, so the rest of that test was not checked.",
};
