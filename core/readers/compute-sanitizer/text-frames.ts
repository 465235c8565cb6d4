/** Stack frames, in each syntax that cuda-memcheck and compute-sanitizer have had. */
import type { Frame } from "../../schema/report";
import { toHex, toLine } from "../common/values";

const named = (text: string): string | null => (/^(?:\[?\.\.\.\]?|\?+|)$/.test(text.trim()) ? null : text.trim());

/** `file:line`, or null. */
function readPlace(text: string): Pick<Frame, "file" | "line"> | null {
  const colon = text.lastIndexOf(":");
  const digits = text.slice(colon + 1);
  return colon > 0 && /^\d+$/.test(digits) ? { file: text.slice(0, colon), line: toLine(digits) } : null;
}

/** Until CUDA 12.2: `file:line:function`, or the function alone. */
function readPlaceFirst(text: string): Frame {
  const line = /:(\d+):(?!:)/.exec(text);
  if (!line) return { function: named(text), file: null, line: null };
  return {
    function: named(text.slice(line.index + line[0].length)),
    file: text.slice(0, line.index),
    line: toLine(line[1]),
  };
}

/** Takes a trailing ` [0x1f0]` off. */
function splitBracketedPc(text: string): [string, string | undefined] {
  const at = text.lastIndexOf("[0x");
  const pc = at >= 0 && text.endsWith("]") ? toHex(text.slice(at + 1, -1)) : undefined;
  return pc ? [text.slice(0, at).trimEnd(), pc] : [text, undefined];
}

/** What follows `at` or `Device Frame:`. */
export function readDeviceFrame(text: string): Frame {
  // at 0x270 in file:81:function
  const pcFirst = /^(0x[0-9a-f]+)(?: in |$)/i.exec(text);
  if (pcFirst) return { ...readPlaceFirst(text.slice(pcFirst[0].length)), pc: toHex(pcFirst[1]) };

  // function+0x100 in file:34, which the manual also shows with a colon for the plus
  const offset = /[+:](0x[0-9a-f]+)(?: in |$)/i.exec(text);
  if (offset) {
    const place = readPlace(text.slice(offset.index + offset[0].length)) ?? { file: null, line: null };
    return { function: named(text.slice(0, offset.index)), ...place, pc: toHex(offset[1]) };
  }

  // file:992:function (function : 0x1570)
  const repeated = / : (0x[0-9a-f]+)\)$/i.exec(text);
  if (repeated) {
    const both = text.slice(0, repeated.index);
    const frame = readPlaceFirst(both);
    const name = frame.function ?? "";
    const split = name.indexOf(" (", name.length / 2 - 2);
    return { ...frame, function: named(name.slice(0, split < 0 ? name.indexOf(" (") : split)), pc: toHex(repeated[1]) };
  }

  // file:101:function [0x130]
  const [rest, pc] = splitBracketedPc(text);
  return { ...readFunctionAndPlace(rest), pc };
}

/** `function in file:line`, or one of the older forms. */
function readFunctionAndPlace(text: string): Frame {
  const at = ` ${text}`.indexOf(" in ");
  const place = at >= 0 ? readPlace(text.slice(at + 3)) : null;
  return place ? { function: named(text.slice(0, at)), ...place } : readPlaceFirst(text);
}

/** What follows `Host Frame:`, with the `in …` line below it if there is one. */
export function readHostFrame(text: string): Frame {
  // function in file:67 [0x93a8] in module
  const bracket = /\[(0x[0-9a-f]+)\](?: in (.*))?$/is.exec(text);
  if (!bracket) {
    // Python and Rust frames have no PC: function in file:52, or function in module.
    const frame = readFunctionAndPlace(text);
    const at = text.lastIndexOf(" in ");
    if (frame.file !== null || at < 0) return frame;
    return { function: named(text.slice(0, at)), file: null, line: null, module: text.slice(at + 4) };
  }
  const head = text.slice(0, bracket.index).trimEnd();
  const pc = toHex(bracket[1]);
  const frame = readFunctionAndPlace(head);
  if (bracket[2] !== undefined || frame.file !== null) return { ...frame, pc, module: bracket[2] };

  // cuda-memcheck: module (function + 0x34e) [0x2c74be], or the module alone.
  const symbol = head.indexOf(" (");
  const offset = head.lastIndexOf(" + 0x");
  if (symbol > 0 && offset > symbol) {
    return { ...frame, function: named(head.slice(symbol + 2, offset)), pc, module: head.slice(0, symbol) };
  }
  return /^(?:\.{0,2}\/|[A-Z]:\\)/.test(head) ? { ...frame, function: null, pc, module: head } : { ...frame, pc };
}
