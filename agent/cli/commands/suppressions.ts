import { json } from "node:stream/consumers";
import { z } from "zod";
import { exportRules } from "@/core/suppressions/formats";
import { type JudgedBug, judgeLocally } from "@/core/suppressions/local";
import { matcherOf } from "@/core/suppressions/matcher";
import { readNative, writeNative } from "@/core/suppressions/native";
import type { Rule } from "@/core/schema/rule";
import { describeRule, isExpired } from "@/core/schema/rule-scope";
import type { RuleFormat } from "@/core/schema/vocabulary";
import { annotate } from "@/agent/context/annotate";
import { resolveWhere } from "@/agent/context/where";
import { askBoard } from "@/agent/delivery/request";
import { EXIT, UsageError } from "@/agent/shared/exit";
import { writeOutput } from "@/agent/shared/output-file";
import { importRuleFile, loadRules, type RuleFileOptions, saveExport, saveRules } from "@/agent/context/rule-file";
import { plural, printable, tell } from "@/agent/shared/terminal";
import { readRuns } from "./import";

export interface SuppressionsOptions extends RuleFileOptions {
  output?: string;
  /** Whether the board's rules are meant, and not a file's. */
  board?: boolean;
  project?: string;
}

const MAX_MATCHES_SHOWN = 10;

async function rulesAndBugs(logs: string[], options: RuleFileOptions): Promise<{ rules: Rule[]; bugs: JudgedBug[] }> {
  const where = await resolveWhere({});
  const rules = await loadRules(options, where);
  if (!rules?.length) throw new UsageError("no rules: write .raceboard-suppressions.yaml, or use --suppression-file");
  return { rules, bugs: judgeLocally(await annotate(await readRuns(logs, where.root), where, true), rules) };
}

async function projectOf({ project }: SuppressionsOptions): Promise<string> {
  return (await resolveWhere({ project })).revision.project;
}

/** Checks the file, and shows what each rule matches in the logs. */
export async function checkSuppressions(logs: string[], options: RuleFileOptions): Promise<number> {
  const { rules, bugs } = await rulesAndBugs(logs, options);
  const rulesFor = matcherOf(rules, (rule) => rule);
  const matched = new Map(rules.map((rule): [Rule, JudgedBug[]] => [rule, []]));
  for (const bug of bugs) for (const rule of rulesFor(bug)) matched.get(rule)?.push(bug);
  const lines = [...matched].flatMap(([rule, matches]) => {
    const use = matches.length > 0 ? plural(matches.length, "finding") : "unused";
    return [
      `${describeRule(rule)}: ${isExpired(rule) ? "expired" : logs.length > 0 ? use : "valid"}`,
      ...matches
        .slice(0, MAX_MATCHES_SHOWN)
        .map(({ title, location }) => `  ${title}${location ? ` at ${location.file}:${location.line}` : ""}`),
    ];
  });
  const suppressed = bugs.filter(({ gates }) => !gates).length;
  if (logs.length > 0) lines.push(`${plural(bugs.length, "finding")}, ${suppressed} suppressed.`);
  await writeOutput([`${lines.map(printable).join("\n")}\n`], undefined);
  return EXIT.ok;
}

export async function importSuppressions(file: string, options: SuppressionsOptions): Promise<number> {
  const { rules, notes } = await importRuleFile(file);
  for (const note of notes) tell(note);
  if (!options.board) {
    await saveRules(rules, options.output);
    return EXIT.ok;
  }
  const response = await askBoard(await projectOf(options), "suppressions/import", { text: writeNative(rules) });
  const { added } = z.object({ added: z.number() }).parse(await json(response));
  tell(
    `added ${plural(added, "rule")}${added < rules.length ? `; the board had the other ${rules.length - added}` : ""}`,
  );
  return EXIT.ok;
}

export async function exportSuppressions(
  logs: string[],
  options: SuppressionsOptions & { format: RuleFormat },
): Promise<number> {
  const { format, board, output } = options;
  if (board && logs.length > 0) throw new UsageError("--board takes no log: the board has its own findings");
  const fromBoard = async () => {
    const response = await askBoard(await projectOf(options), `suppressions/export?format=${format}&as=json`);
    return z.object({ text: z.string(), notes: z.array(z.string()) }).parse(await json(response));
  };
  const fromFile = async () => {
    const { rules, bugs } = await rulesAndBugs(logs, options);
    return exportRules(format, rules, bugs);
  };
  const { text, notes } = await (board ? fromBoard() : fromFile());
  for (const note of notes) tell(note);
  await (format === "raceboard" ? saveRules(readNative(text), output) : saveExport(text, output));
  return EXIT.ok;
}
