import type { CheckName, Missing } from "../evidence/commit";
import { groupBy } from "../base/group";
import { markdownCode, markdownLink, markdownTable, markdownText } from "../base/markdown";
import { someOf } from "../schema/suite";
import { clip, formatNumber } from "../base/words";
import { type Check, type CheckFinding, type CheckRun, type Group, headlineOf, MAX_ROWS, stateOf } from "./check";

const ICONS = { failed: "❌", incomplete: "⚠️", waiting: "⚠️", passed: "✅" };
const LENGTHS = { title: 200, path: 120, target: 120, reason: 300 };
const MAX_SHARDS_NAMED = 20;
const MAX_TOOLS_NAMED = 20;

const SECTIONS: Record<Group, { title: string; about: string }> = {
  new: { title: "New", about: "These fail the check until they are fixed, dismissed or suppressed." },
  fixed: { title: "Fixed", about: "Open on the default branch, and gone from the same tests here." },
  known: { title: "Known", about: "Open on the default branch already." },
  dismissed: { title: "Dismissed", about: "Reviewed or suppressed." },
};

/** The check in Markdown. Its tables are cut, never its counts, until it fits in `maxBytes`. */
export function checkMarkdown(check: Check, maxBytes: number): string {
  for (let rows = MAX_ROWS; ; rows = Math.floor(rows / 2)) {
    const text = render(check, rows);
    if (rows === 0 || new TextEncoder().encode(text).length <= maxBytes) return text;
  }
}

function render(check: Check, rows: number): string {
  const blocks = [
    `### ${ICONS[stateOf(check)]} Raceboard: ${headlineOf(check)}`,
    check.scope,
    ...(check.lost ? [markdownText(clip(check.lost, LENGTHS.reason))] : []),
    ...findingBlocks(check, "new", rows),
    ...incompleteBlocks(check, rows),
    ...lackingBlocks(check, rows),
    ...findingBlocks(check, "fixed", rows),
    ...findingBlocks(check, "known", rows),
    ...findingBlocks(check, "dismissed", rows),
    ...hadBlocks(check, rows),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function findingBlocks(check: Check, group: Group, rows: number): string[] {
  const { total, shown } = check.findings[group];
  if (total === 0) return [];
  const { title, about } = SECTIONS[group];
  const heading = `${title} (${formatNumber(total)})`;
  const body = [about, ...table(check, ["Finding", "Source"], shown.slice(0, rows).map(findingRow), total)];
  // What needs nothing from the author is folded away.
  if (group === "new" || group === "fixed") return [`#### ${heading}`, ...body];
  return folded(heading, body);
}

function findingRow({ title, location, url, sourceUrl, remark, tests = [] }: CheckFinding): string[] {
  const named =
    tests.length > 0 ? `, seen in ${someOf(tests, (test) => markdownCode(clip(test, LENGTHS.target)))}` : "";
  const finding = markdownLink(markdownText(clip(title, LENGTHS.title)), url) + (remark ? ` (${remark})` : "") + named;
  if (!location) return [finding, "no line information"];
  const { file, line } = location;
  const path = file.length > LENGTHS.path ? `…${[...file].slice(1 - LENGTHS.path).join("")}` : file;
  return [finding, markdownLink(markdownCode(`${path}:${line}`), sourceUrl)];
}

function incompleteBlocks(check: Check, rows: number): string[] {
  const runs = check.incomplete.toSorted((a, b) => Number(a.accountedFor) - Number(b.accountedFor));
  const lines = [...check.missing.map(missingRow), ...runs.slice(0, rows).map(runRow)];
  const total = check.missing.length + runs.length;
  if (total === 0) return [];
  return [
    `#### Incomplete (${formatNumber(total)})`,
    "What these did not get to is unchecked.",
    ...table(check, ["Run", "Why"], lines.slice(0, rows), total),
  ];
}

/** Folded away unless the status waits for one of them. */
function lackingBlocks(check: Check, rows: number): string[] {
  const lacking = (check.lacking ?? []).toSorted((a, b) => Number(b.required) - Number(a.required));
  if (lacking.length === 0) return [];
  const heading = `Not checked (${formatNumber(lacking.length)})`;
  const checks = checksTable(check, lacking, rows);
  if (!lacking[0]?.required)
    return folded(heading, ["The default branch runs these, and this commit has not.", ...checks]);
  return [`#### ${heading}`, "This commit has not run these. The status waits for those that are required.", ...checks];
}

function hadBlocks(check: Check, rows: number): string[] {
  const { had = [] } = check;
  return had.length > 0 ? folded(`Checked (${formatNumber(had.length)})`, checksTable(check, had, rows)) : [];
}

/** A row for each target. */
function checksTable(check: Check, checks: CheckName[], rows: number): string[] {
  const byTarget = [...groupBy(checks, ({ target }) => target)];
  const lines = byTarget
    .slice(0, rows)
    .map(([target, own]) => [
      markdownCode(clip(target, LENGTHS.target)),
      [...new Set(own.map(toolOf))].slice(0, MAX_TOOLS_NAMED).join(", ") + (own.length > MAX_TOOLS_NAMED ? ", …" : ""),
    ]);
  return table(check, ["Target", "Under"], lines, byTarget.length);
}

function toolOf({ tool, gpu, filtered, required }: CheckName): string {
  const remarks = [filtered && "filtered", required && "required"].filter(Boolean).join(", ");
  return `${tool ?? "an unnamed tool"}${gpu ? ` on ${markdownCode(clip(gpu, LENGTHS.target))}` : ""}${remarks && ` (${remarks})`}`;
}

const folded = (heading: string, body: string[]): string[] => [
  `<details><summary>${heading}</summary>`,
  ...body,
  "</details>",
];

function missingRow({ tool, ranksOf, indexes, count }: Missing): string[] {
  const named = indexes.slice(0, MAX_SHARDS_NAMED).join(", ") + (indexes.length > MAX_SHARDS_NAMED ? ", …" : "");
  const parts = `${ranksOf ? "Rank" : "Shard"}${indexes.length > 1 ? "s" : ""} ${named} of ${count}`;
  const target = ranksOf ? ` of ${markdownCode(clip(ranksOf, LENGTHS.target))}` : "";
  return [parts + target + (tool ? ` under ${tool}` : ""), "No result has arrived."];
}

function runRow({ target, tool, reasons, url }: CheckRun): string[] {
  const run = markdownCode(clip(target, LENGTHS.target)) + (tool ? ` under ${tool}` : "");
  return [markdownLink(run, url), markdownText(clip(reasons.map(({ message }) => message).join("; "), LENGTHS.reason))];
}

function table({ url }: Check, header: string[], rows: string[][], total: number): string[] {
  const more = `${formatNumber(total - rows.length)} more`;
  return [
    ...(rows.length > 0 ? [markdownTable(header, rows)] : []),
    ...(total > rows.length ? [`… and ${url ? markdownLink(`${more} on the board`, url) : more}.`] : []),
  ];
}
