import { XML_DECLARATION, xmlComment } from "../base/xml";
import type { RuleFormat } from "../schema/vocabulary";
import type { Subject } from "./match";
import { readNative, writeNative } from "./native";
import type { Exported, Imported, Rule } from "../schema/rule";
import { readSanitizer } from "./sanitizer-read";
import { sanitizerSection } from "./sanitizer-write";
import { collectRules, collectSections } from "./translation";
import { readTsan, tsanSection } from "./tsan";

/** The file that `run` and `import` look for at the root of the checkout. */
export const RULE_FILE = ".raceboard-suppressions.yaml";

/** A browser drops a download's leading dot, so the repository's file is read under that name too. */
export const RULE_FILE_NAMES: Record<RuleFormat, string> = {
  raceboard: RULE_FILE.slice(1),
  "compute-sanitizer": "compute-sanitizer-suppressions.xml",
  tsan: "tsan.supp",
};

/** Begins each file for another tool. */
export const EXPORT_MARK = "Written by raceboard suppressions export, which replaces it.";

/** Reads a file of any of the formats. Throws a `RuleFileError` if it is none of them. */
export function importRules(file: string): Imported {
  const text = file.replace(/^\ufeff/, "");
  if (text.trimStart().startsWith("<")) return collectRules(readSanitizer(text), "compute-sanitizer");
  if (/^(?:version|rules) *:/m.test(text)) return { rules: readNative(text), notes: [] };
  return collectRules(readTsan(text), "TSan");
}

/** `seen` are findings that the rules may match, which compute-sanitizer's format needs for some rules. */
export function exportRules(format: RuleFormat, rules: readonly Rule[], seen: readonly Subject[]): Exported {
  if (format === "raceboard") return { text: writeNative(rules), notes: [] };
  if (format === "tsan") {
    const { lines, notes } = collectSections(rules, tsanSection, (line) => `# ${line}`);
    return { text: [`# ${EXPORT_MARK}`, "", ...lines, ""].join("\n"), notes };
  }
  const { lines, notes } = collectSections(rules, (rule) => sanitizerSection(rule, seen), xmlComment);
  const body = lines.map((line) => line && `  ${line}`);
  return {
    text: [
      XML_DECLARATION,
      xmlComment(EXPORT_MARK),
      "<ComputeSanitizerOutput>",
      ...body,
      "</ComputeSanitizerOutput>\n",
    ].join("\n"),
    notes,
  };
}
