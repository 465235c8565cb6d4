import { existsSync, statSync } from "node:fs";
import { chmod, realpath, rename } from "node:fs/promises";
import { join, relative } from "node:path";
import { EXPORT_MARK, importRules, RULE_FILE, RULE_FILE_NAMES } from "@/core/suppressions/formats";
import { extendNative, readNative, writeNative } from "@/core/suppressions/native";
import { type Imported, MAX_RULES, type Rule, RuleFileError } from "@/core/schema/rule";
import { describeRule, isExpired } from "@/core/schema/rule-scope";
import type { Where } from "./where";
import { UsageError } from "../shared/exit";
import { readText } from "../shared/log-input";
import { writeOutput } from "../shared/output-file";
import { plural, tell } from "../shared/terminal";

export interface RuleFileOptions {
  suppressionFile?: string;
}

async function read<T>(file: string, parse: (text: string) => T): Promise<T> {
  const content = await readText(file);
  try {
    return parse(content);
  } catch (error) {
    throw error instanceof RuleFileError ? new UsageError(`${file}:${error.line}: ${error.problem}`) : error;
  }
}

/** The rules of the named file, or else of the checkout's. Undefined where there is no checkout to have any. */
export async function loadRules({ suppressionFile }: RuleFileOptions, where: Where): Promise<Rule[] | undefined> {
  const standard = [RULE_FILE, RULE_FILE_NAMES.raceboard].map((name) => relative(".", join(where.root, name)));
  const files = suppressionFile ? [suppressionFile] : standard.filter((file) => existsSync(file));
  if (files.length === 0) return where.inGit ? [] : undefined;
  const rules: Rule[] = [];
  for (const file of files) {
    const own = await read(file, readNative);
    for (const rule of own.filter(isExpired)) {
      tell(`${file}: a rule expired on ${rule.expires}, and suppresses nothing: ${describeRule(rule)}`);
    }
    rules.push(...own);
  }
  if (rules.length > MAX_RULES)
    throw new UsageError(`${files.join(" and ")} hold more than ${MAX_RULES} rules together`);
  return rules;
}

/** Reads a suppression file of any tool. */
export function importRuleFile(file: string): Promise<Imported> {
  return read(file, importRules);
}

function hasContent(file: string | undefined): file is string {
  const stats = file === undefined ? undefined : statSync(file, { throwIfNoEntry: false });
  return stats !== undefined && stats.isFile() && stats.size > 0;
}

/** Writes rules in Raceboard's format. A file that exists gains those that it lacks, and loses nothing. */
export async function saveRules(rules: Rule[], file: string | undefined): Promise<void> {
  if (!hasContent(file)) return writeOutput([writeNative(rules)], file);
  const { text, added } = await read(file, (old) => extendNative(old, rules));
  if (added > 0) {
    // A full disk must not take the old rules with it.
    const path = await realpath(file);
    const draft = `${path}.${process.pid}`;
    await writeOutput([text], draft);
    await chmod(draft, statSync(path).mode);
    await rename(draft, path);
  }
  tell(
    `added ${plural(added, "rule")} to ${file}${added < rules.length ? `, which had the other ${rules.length - added}` : ""}`,
  );
}

/** Writes another tool's file, unless that would replace one that a person wrote. */
export async function saveExport(text: string, file: string | undefined): Promise<void> {
  if (hasContent(file) && !(await readText(file)).includes(EXPORT_MARK)) {
    throw new UsageError(
      `${file} was not written by this command, so it is left as it is. Remove it, or name another file`,
    );
  }
  await writeOutput([text], file);
}
