/** Stack frames as LLVM's sanitizers print them. */
import type { Frame, Stack } from "@/core/schema/report";
import { toCount, toHex, toLine } from "./values";

const UNKNOWN = /^(?:<null>|\?\?|)$/;

/** Takes a trailing group in parentheses off, if its inside matches. */
function takeGroup(text: string, inside: RegExp): [string, RegExpExecArray | null] {
  const at = ` ${text}`.lastIndexOf(" (");
  const match = at >= 0 && text.endsWith(")") ? inside.exec(text.slice(at + 1, -1)) : null;
  return [match ? text.slice(0, at).trimEnd() : text, match];
}

/** Both a function and a path may hold spaces. */
function startOfPath(text: string): number {
  const afterSignature = text.lastIndexOf(") ") + 1;
  const rooted = / (?:\.{0,2}\/|[A-Za-z]:[\\/])/.exec(text);
  if (rooted && !text.slice(0, rooted.index).endsWith("operator")) return rooted.index + 1;
  const rest = text.slice(afterSignature).replace(/^(?: (?:const|volatile|&&?|\[clone [^\]]*\]))*/, "");
  return afterSignature > 0 && !/[<>()]/.test(rest) ? text.length - rest.length + 1 : text.lastIndexOf(" ") + 1;
}

/** What follows `#0`: `function file:line:column (module+0x1f) (BuildId: …)`, where any part may be missing. */
export function readFrame(line: string): Frame {
  const [withModule, buildId] = takeGroup(line, /^BuildId: (\w+)$/);
  const [symbolized, binary] = takeGroup(withModule, /^(?:(.*)\+)?(0x[0-9a-f]+)$/i);
  // The other sanitizers' frames start with the address.
  const address = /^(0x[0-9a-f]+)(?: in | +|$)/i.exec(symbolized);
  const text = symbolized.slice(address?.[0].length ?? 0).replace(/ \(discriminator \d+\)$/, "");

  const numbers = /:(\d+|\?)(?::(\d+))?$/.exec(text);
  const head = text.slice(0, numbers?.index);
  const endsInFile = numbers !== null || / (?:<null>|\?\?|[^ ()<>]{1,4096}\.\w{1,4})$/.test(head.slice(-4200));
  const pathStart = endsInFile ? startOfPath(head) : head.length + 1;
  const name = head.slice(0, Math.max(0, pathStart - 1)).trim();
  const file = head.slice(pathStart);
  return {
    function: UNKNOWN.test(name) ? null : name,
    file: UNKNOWN.test(file) ? null : file,
    line: UNKNOWN.test(file) ? null : toLine(numbers?.[1]),
    column: toCount(numbers?.[2]),
    pc: toHex(binary?.[2] ?? address?.[1]),
    module: binary?.[1]?.replace(/:(?:x86_64|arm64)\w*$/, ""),
    buildId: buildId?.[1],
  };
}

export const NUMBERED_FRAME = /^#\d+ /;

export function isWholeFrame(line: string): boolean {
  return /(?::\d+|\(\d+(?:,\d+)?\)|[+(]0x[0-9a-f]+\)|\(BuildId: [0-9a-f]+\)|\.o|<unavailable>|<unknown module>\))$/.test(
    line.slice(-100),
  );
}

/** A frame of the sanitizers that print its address first. That differs with each start, so only an offset is kept. */
export function readNumberedFrame(line: string): Frame {
  // ROCm has "at" before a kernel's file, and Visual Studio's style has the line in parentheses.
  const frame = readFrame(
    line
      .replace(NUMBERED_FRAME, "")
      .trim()
      .replace(/ at (?=\S+$)/, " ")
      .replace(/\((\d+)(?:,(\d+))?\)$/, (_, row: string, column?: string) => `:${row}${column ? `:${column}` : ""}`),
  );
  if (/^\(?<un(?:available|known module)>\)?$/.test(frame.function ?? "")) frame.function = null;
  if (frame.module === undefined) frame.pc = undefined;
  return frame;
}

/** The one stack of a report that has no other. */
export function hostStacksIn(lines: string[]): Stack[] {
  const frames = lines.filter((line) => NUMBERED_FRAME.test(line)).map(readNumberedFrame);
  return frames.length > 0 ? [{ role: "host", access: 0, label: "Host", frames }] : [];
}
