/** UndefinedBehaviorSanitizer, from clang and gcc: one line, and a stack under `print_stacktrace=1`. */
import type { Frame, Report } from "@/core/schema/report";
import type { GuestFormat } from "./guest-format";
import { hostStacksIn, isWholeFrame, NUMBERED_FRAME } from "../common/sanitizer-frames";
import { startOfPath, toCount, toHex, toLine, withoutNumbers } from "../common/values";

const WORDS = ": runtime error:";
const PLACE = /^(.+?):(\d+)(?::(\d+))?$/;
const BINARY = /^\((.+)\+(0x[0-9a-f]+)\)$/;
/** Go, Starlark and others have runtime errors too. The C++ library's headers have no suffix. */
const COMPILED = /(?:\.(?:c|cc|cpp|cxx|c\+\+|cu|cuh|hip|h|hh|hpp|hxx|tcc|inc|inl|ipp|tpp|def|mm?|f\d*)|\/[\w+-]+)$/i;

/** The messages hold values and types, which differ between two reports of one bug. */
const FAULTS: [RegExp, string][] = [
  [/^signed integer overflow|^negation of|^division of -/, "signed integer overflow"],
  [/^unsigned integer overflow/, "unsigned integer overflow"],
  [/^division by zero/, "division by zero"],
  [/^shift exponent|^left shift of/, "invalid shift"],
  [/^index \S+ out of bounds/, "index out of bounds"],
  [/^null pointer passed as/, "null argument"],
  [/^null pointer returned/, "null return value"],
  [/^applying (?:non-)?zero offset|^pointer index expression|^\w+ of unsigned offset/, "pointer overflow"],
  [/ null pointer of/, "null pointer"],
  [/ misaligned address|^assumption of \d+ byte alignment/, "misaligned address"],
  [/ with insufficient space/, "object too small"],
  [/ which does not point to an object/, "wrong dynamic type"],
  [/^load of value/, "invalid value"],
  [/ is outside the range of representable/, "conversion out of range"],
  [/^implicit conversion from/, "implicit conversion"],
  [/^call to function .* through pointer/, "wrong function type"],
  [/^variable length array bound/, "invalid array bound"],
  [/^execution reached an unreachable/, "unreachable code"],
  [/^execution reached the end of a value-returning/, "missing return"],
];

const faultOf = (message: string): string | undefined => FAULTS.find(([words]) => words.test(message))?.[1];

function frameAt(place: string): Frame | undefined {
  const [, module, pc] = BINARY.exec(place) ?? [];
  if (module || place === "<unknown>") return { function: null, file: null, line: null, module, pc: toHex(pc) };
  const [, file, line, column] = PLACE.exec(place) ?? [];
  if (!file || !COMPILED.test(file.slice(-100))) return undefined;
  return { function: null, file, line: toLine(line), column: toCount(column) };
}

function start(line: string): number {
  const end = line.indexOf(WORDS);
  if (end <= 0) return -1;
  const at = startOfPath(line, end - (/(?::\d+){1,2}$/.exec(line.slice(Math.max(0, end - 24), end))?.[0].length ?? 0));
  return end - at < 4096 && frameAt(line.slice(at, end)) ? at : -1;
}

const messageIn = (line: string): string => line.slice(line.indexOf(WORDS) + WORDS.length).trim();

function read([header = "", ...body]: string[], raw: string): Report {
  const message = messageIn(header);
  const detail = faultOf(message.slice(0, 2000)) ?? withoutNumbers(message.split(/[:']/)[0] ?? "").trim();
  const place = frameAt(header.slice(0, header.indexOf(WORDS))) ?? { function: null, file: null, line: null };
  const [stack = { role: "host", access: 0, label: "Host", frames: [] }] = hostStacksIn(body);
  // The compiler knows the line even where the stack has no symbols.
  const [top] = stack.frames;
  if (!top) stack.frames.push(place);
  else if (top.line === null && place.line !== null) Object.assign(top, { file: place.file, line: place.line });
  const kind = "undefined-behavior";
  return {
    tool: "ubsan",
    kind,
    detail: detail || undefined,
    severity: "error",
    message,
    accesses: [],
    stacks: [stack],
    raw,
  };
}

export const undefinedBehavior: GuestFormat = {
  tool: "ubsan",
  cue: /runtime ?error:|^error: /,
  start,
  belongs: (line) => /^\s*(?:#\d+ +0x|\S+ note: |SUMMARY: UndefinedBehavior)/.test(line),
  end: /^SUMMARY: /,
  isWhole(line) {
    if (NUMBERED_FRAME.test(line.trim())) return isWholeFrame(line);
    return !line.includes(WORDS) || faultOf(messageIn(line).slice(0, 2000)) !== undefined;
  },
  read,
  notices: [[/SUMMARY: UndefinedBehaviorSanitizer: (?!SEGV|BUS|FPE|ILL|ABRT|stack-overflow)/, "reports-missing"]],
};
