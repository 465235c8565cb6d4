// What the readers and writers of other tools' suppression files share.
import { clip, formatNumber } from "../base/words";
import { type Imported, MAX_RULES, type Rule, RuleFileError, ruleSchema, type Selector } from "../schema/rule";
import { describeRule, isExpired, keyOfRule } from "../schema/rule-scope";

/** One entry of another tool's file. `remark` says what its author may not expect. */
export type Candidate = { line: number; comment: string } & (
  { selector: Selector; remark?: string } | { leftOut: string }
);

/** One rule in another tool's words. `partly` says what the lines do not cover. */
export type Section = { lines: string[]; partly?: string } | { leftOut: string };

const MAX_REASON = 500;
/** One comment may stand above any number of entries, so only so much of it is looked at. */
const LONGEST_COMMENT = 4 * MAX_REASON;

/** Each entry becomes a rule, or is named in a note. A comment above an entry is its reason. */
export function collectRules(candidates: Candidate[], tool: string): Imported {
  const rules = new Map<string, { rule: Rule; line: number; repeats: number[] }>();
  const notes: string[] = [];
  for (const candidate of candidates) {
    const { line, comment } = candidate;
    if ("leftOut" in candidate) {
      notes.push(`Line ${line} is left out: ${candidate.leftOut}.`);
      continue;
    }
    const key = keyOfRule(candidate.selector);
    if (rules.get(key)?.repeats.push(line)) continue;
    const reason =
      clip(comment.slice(0, LONGEST_COMMENT).replace(/\s+/g, " ").trim(), MAX_REASON) ||
      `Imported from a ${tool} suppression file`;
    const { data: rule, error } = ruleSchema.safeParse({ ...candidate.selector, reason });
    if (!rule) throw new RuleFileError(line, error.issues[0]?.message ?? "not a rule");
    if (rules.set(key, { rule, line, repeats: [] }).size > MAX_RULES) {
      throw new RuleFileError(line, `a file holds at most ${formatNumber(MAX_RULES)} rules`);
    }
    if (candidate.remark) notes.push(`Line ${line} (${describeRule(rule)}) ${candidate.remark}.`);
  }
  for (const { line, repeats } of rules.values()) {
    const lines = `${repeats.length > 1 ? "lines" : "line"} ${clip(repeats.join(", "), 200)}`;
    if (repeats.length > 0) notes.push(`Line ${line} is repeated by ${lines}: they are one rule.`);
  }
  return { rules: [...rules.values()].map(({ rule }) => rule), notes };
}

/** Each rule's lines under its reason, and what could not be said, both as notes and as comments. */
export function collectSections(
  rules: readonly Rule[],
  sectionOf: (rule: Rule) => Section,
  comment: (line: string) => string,
): { lines: string[]; notes: string[] } {
  const remark = (text: string): string => comment(text.replace(/[\p{Cc}\s]+/gu, " "));
  const notes: string[] = [];
  const lines = rules.flatMap((rule) => {
    const section = isExpired(rule) ? { leftOut: `it expired on ${rule.expires}` } : sectionOf(rule);
    if ("leftOut" in section) {
      notes.push(`Left out (${describeRule(rule)}): ${section.leftOut}.`);
      return [];
    }
    if (section.partly) notes.push(`Written in part (${describeRule(rule)}): ${section.partly}.`);
    return [remark(rule.reason + (rule.expires ? ` (remove after ${rule.expires})` : "")), ...section.lines, ""];
  });
  return { lines: [...lines, ...notes.map(remark)], notes };
}
