// ThreadSanitizer's suppression file: `type:pattern` lines. A pattern fits any part of a frame's function, file or
// module; `*` is any characters, and `^` and `$` tie it to the start and the end.
import type { Kind } from "../kinds";
import { namedLibrary } from "./match";
import { describeRule, frameFieldsOf, type Rule, RuleFileError, type Selector } from "./rule";
import type { Candidate, Section } from "./translation";

const KINDS_OF: Record<string, Kind[]> = {
  race: ["host-race"],
  deadlock: ["lock-order"],
  mutex: ["thread-error"],
  thread: ["thread-error"],
  signal: ["thread-error"],
};

const NO_EQUAL: Record<string, string> = {
  race_top: "a rule cannot be tied to the top frame",
  called_from_lib: "it turns off TSan's interceptors, and names no report",
};

const SOURCE_FILE = /\/|\.(?:c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx|inc|f\d*)\$?$/i;

/** TSan tries a pattern on all three. Its shape says which one its author meant. */
function fieldOf(pattern: string): "function" | "file" | "library" {
  if (/\.(?:so|dylib)\b/.test(pattern)) return "library";
  return SOURCE_FILE.test(pattern) ? "file" : "function";
}

function globOf(pattern: string): string {
  return `*${pattern}*`.replace(/^\*\^|\$\*$/g, "").replace(/\*+/g, "*");
}

export function readTsan(text: string): Candidate[] {
  let comment = "";
  let inComment = false;
  return text.split("\n").flatMap((raw, index): Candidate | [] => {
    const line = raw.trim();
    const wasInComment = inComment;
    inComment = line.startsWith("#");
    if (inComment) comment = `${wasInComment ? `${comment} ` : ""}${line.replace(/^#+/, "").trim()}`;
    if (line === "") comment = "";
    return line === "" || inComment ? [] : { line: index + 1, comment, ...readLine(line, index + 1) };
  });
}

function readLine(text: string, line: number): { selector: Selector } | { leftOut: string } {
  const [, type = "", pattern = ""] = /^(\w+):(.+)$/.exec(text) ?? [];
  if (Object.hasOwn(NO_EQUAL, type)) return { leftOut: `${type}: ${NO_EQUAL[type]}` };
  if (!Object.hasOwn(KINDS_OF, type)) {
    throw new RuleFileError(line, `expected TYPE:PATTERN, with TYPE one of ${Object.keys(KINDS_OF).join(", ")}`);
  }
  const glob = globOf(pattern);
  return { selector: { kind: KINDS_OF[type], ...(glob !== "*" && { [fieldOf(pattern)]: glob }) } };
}

/** TSan sees whole symbols and paths, so each way in which a name can stand in one needs a line. */
function patternsOf(rule: Rule): string[] {
  const ways = (glob: string, starts: string[], ends: string[]): string[] =>
    (glob.startsWith("*") ? [""] : starts).flatMap((start) =>
      (glob.endsWith("*") ? [""] : ends).map((end) => start + glob + end),
    );
  if (rule.function !== undefined) return ways(rule.function, ["^", "::", " "], ["$", "(", "<"]);
  if (rule.file !== undefined) {
    const glob = rule.file.replace(/^\.\//, "").replace(/\/$/, "/*");
    return ways(glob, glob.startsWith("/") ? ["^"] : ["^", "/"], ["$"]);
  }
  return rule.library === undefined ? ["*"] : ways(rule.library, ["^", "/"], ["$", "."]);
}

export function tsanSection(rule: Rule): Section {
  const types = Object.keys(KINDS_OF).filter((type) =>
    KINDS_OF[type]?.some((kind) => rule.kind?.includes(kind) ?? true),
  );
  const fields = frameFieldsOf(rule);
  if (types.length === 0 || rule.code !== undefined) return { leftOut: "TSan does not report its kinds" };
  if (fields.length > 1) return { leftOut: `a TSan line cannot ask for both a ${fields[0]} and a ${fields[1]}` };
  if (/[?^$]/.test(describeRule(rule))) return { leftOut: "TSan's patterns have no way to say ?, ^ or $" };
  if (rule.library && namedLibrary(rule.library)) return { leftOut: "TSan knows a library only by its file's name" };
  return { lines: types.flatMap((type) => patternsOf(rule).map((pattern) => `${type}:${pattern}`)) };
}
