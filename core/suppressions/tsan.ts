// ThreadSanitizer's suppression file: `type:pattern` lines.
import type { Kind } from "../schema/kinds";
import { clip } from "../base/words";
import { namedLibrary } from "./match";
import { type Rule, RuleFileError, type Selector } from "../schema/rule";
import { describeRule, frameFieldsOf } from "../schema/rule-scope";
import type { Candidate, Section } from "./translation";
import { splitEntry, TSAN_TYPES } from "../schema/rule-tsan";

const KINDS_OF: Record<string, Kind[]> = {
  race: ["host-race"],
  deadlock: ["lock-order"],
  mutex: ["thread-error"],
  thread: ["thread-error"],
  signal: ["thread-error"],
};

export function readTsan(text: string): Candidate[] {
  let comment = "";
  let inComment = false;
  return text.split(/\r\n?|\n/).flatMap((raw, index): Candidate | [] => {
    const line = raw.trim();
    const wasInComment = inComment;
    inComment = line.startsWith("#");
    if (inComment) comment = `${wasInComment ? `${comment} ` : ""}${line.replace(/^#+/, "").trim()}`;
    if (line === "") comment = "";
    return line === "" || inComment ? [] : { line: index + 1, comment, ...readLine(line, index + 1) };
  });
}

function readLine(text: string, line: number): { selector: Selector; remark?: string } | { leftOut: string } {
  const [type, pattern] = splitEntry(text);
  if (type === "called_from_lib")
    return { leftOut: `${clip(text, 200)} turns off TSan's interceptors, and names no report` };
  if (!TSAN_TYPES.includes(type) || !text.includes(":")) {
    throw new RuleFileError(line, `expected TYPE:PATTERN, with TYPE one of ${TSAN_TYPES.join(", ")}`);
  }
  if (pattern === "") return { leftOut: `${text} has no pattern` };
  return {
    selector: { tsan: text },
    remark: /^\^?\*+\$?$/.test(pattern) ? "fits every report of its type" : undefined,
  };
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
  if (rule.tsan !== undefined) return { lines: [rule.tsan] };
  if (rule.record !== undefined) return { leftOut: "it is compute-sanitizer's" };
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
