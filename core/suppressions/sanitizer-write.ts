// Rules as compute-sanitizer's --suppressions records. docs/reference/formats.md says how they are compared.
import type { Frame } from "../schema/report";
import { baseName, fileName, nameParts } from "../base/symbols";
import { escapeXml } from "../base/xml";
import { fitsFrame, fitsReport, judgedStacks, namedLibrary, type Subject } from "./match";
import { RECORD_KINDS, type RecordKind } from "../schema/rule-record";
import type { Rule } from "../schema/rule";
import { frameFieldsOf } from "../schema/rule-scope";
import type { Section } from "./translation";

/** The tool compares stacks from the top, so "anywhere in the stack" takes a record for each depth. */
const DEPTHS = { device: 8, host: 24 };
/** A race's record fits only a report with as many second ends. */
const MAX_RACE_ENDS = 4;

const tag = (name: string, ...content: string[]): string => `<${name}>${content.join("")}</${name}>`;
const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** The tool takes a backslash in a path for a separator, so brackets do the escaping. */
const literal = (text: string): string =>
  text.replace(/[.*+?(){}|$[\]\\^]/g, (sign) => ("\\]^".includes(sign) ? "." : `[${sign}]`));
const regexOf = (glob: string): string => literal(glob).replaceAll("[*]", ".*").replaceAll("[?]", ".");
const field = (name: string, regex: string): string => tag(name, escapeXml(regex));

/** Conditions on one frame, as the content of a `<frame>` or `<where>`. */
type Frames = Record<"device" | "host", string[]>;

/**
 * The tool lets a frame that lacks a field fit whatever is asked of that field. Every device frame has a function and
 * every host frame a module, so each condition includes that one, or it would silence all code without symbols.
 */
function conditionOf(frame: Frame, side: keyof Frames): string[] {
  const path = frame.file ? field("path", literal(fileName(frame.file))) : "";
  if (side === "device") return frame.function ? [field("func", literal(baseName(frame.function))) + path] : [];
  if (!frame.module) return [];
  const name = frame.function ? field("func", `${literal(nameParts(frame.function).join("::"))}(<.*)?`) : "";
  return [name + path + field("module", literal(fileName(frame.module)))];
}

/** The frames by which the rule has matched reports of this kind. */
function seenFrames(rule: Rule, kind: RecordKind, seen: readonly Subject[], side: keyof Frames): string[] {
  return seen.flatMap((subject) =>
    subject.sites
      .filter(({ report }) => report.kind === kind && fitsReport(rule, report, subject))
      .flatMap(({ report }) => judgedStacks(report).filter(({ role }) => role === side))
      .flatMap(({ frames }) => frames.filter((frame) => fitsFrame(rule, frame, subject)))
      .flatMap((frame) => conditionOf(frame, side)),
  );
}

/** The rule's own pattern, where the tool reads it no more widely than the rule means it. */
function statedFrames(rule: Rule): Frames {
  const { function: name, library } = rule;
  if (frameFieldsOf(rule).length > 1) return { device: [], host: [] };
  const isBinary = library !== undefined && !namedLibrary(library) && !library.includes("/");
  return {
    device: name !== undefined && !/[:(<]/.test(name) ? [field("func", regexOf(name))] : [],
    host: isBinary ? [field("module", `${regexOf(library)}([.].*)?`)] : [],
  };
}

function stacksWith(conditions: string[], side: keyof Frames): string[] {
  return conditions.flatMap((condition) =>
    upTo(DEPTHS[side]).map((depth) => tag(`${side}Stack`, tag("frame").repeat(depth), tag("frame", condition))),
  );
}

/** A report lists every access that raced with its first. All of its pairs must be the rule's to silence. */
function racesWith(condition: string): string[] {
  const any = field("func", ".*");
  const race = (source: string, destination: string, count: number): string =>
    tag("what", tag("source", tag("where", source)), tag("destination", tag("where", destination)).repeat(count));
  const first = condition || any;
  return upTo(MAX_RACE_ENDS).flatMap((i) => [race(first, any, i + 1), race(any, first, i + 1)]);
}

/** What follows `<kind>` in each of the rule's records. */
function bodiesOf(rule: Rule, kind: RecordKind, seen: readonly Subject[]): string[] {
  const result = rule.code === undefined ? "" : tag("result", String(rule.code));
  const what = result && tag("what", result);
  if (frameFieldsOf(rule).length === 0) return kind === "shared-race" ? racesWith("") : [what];

  const stated = statedFrames(rule);
  const on = (side: keyof Frames): string[] =>
    stated[side].length > 0 ? stated[side] : [...new Set(seenFrames(rule, kind, seen, side))];
  const host = stacksWith(on("host"), "host").map((stack) => what + stack);
  switch (kind) {
    case "shared-race":
      return on("device").flatMap(racesWith);
    case "uninitialized-read":
      return [...on("device").map((frame) => tag("where", frame)), ...stacksWith(on("device"), "device"), ...host];
    case "uninitialized-copy":
      return host;
    case "api-error": {
      const name = stated.device.length > 0 ? rule.function : undefined;
      return [...(name ? [tag("what", field("api", regexOf(name)), result)] : []), ...host];
    }
  }
}

/** `seen` are findings that the rules have matched. They supply the names that a rule leaves open. */
export function sanitizerSection(rule: Rule, seen: readonly Subject[]): Section {
  if (rule.record !== undefined) return { lines: rule.record.trim().split("\n") };
  if (rule.tsan !== undefined) return { leftOut: "it is ThreadSanitizer's" };
  const possible = Object.keys(RECORD_KINDS) as RecordKind[];
  const kinds = possible.filter(
    (kind) => (rule.kind?.includes(kind) ?? true) && (rule.code === undefined || kind === "api-error"),
  );
  const only = `compute-sanitizer can suppress only ${possible.join(", ")}`;
  if (kinds.length === 0) return { leftOut: only };
  const records = kinds.flatMap((kind) =>
    bodiesOf(rule, kind, seen).map((body) => tag("record", tag("kind", RECORD_KINDS[kind]), body)),
  );
  if (records.length === 0) {
    return { leftOut: "it needs the frames of a matching report, of a kind that the tool can suppress, and has none" };
  }
  const hasOthers = rule.code === undefined && kinds.length < (rule.kind?.length ?? Infinity);
  return { lines: [...new Set(records)], partly: hasOthers ? only : undefined };
}
