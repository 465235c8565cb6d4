import picocolors from "picocolors";
import { standingOf } from "@/core/check/check";
import { debugSuggestion, failedWithNoFindings } from "@/core/debugger/failed-run";
import { sentenceOf } from "@/core/describe";
import { type Bug, groupSites } from "@/core/identity/bugs";
import type { Location, Receipt, Run } from "@/core/schema/upload";
import { indexSnippets, type SnippetIndex } from "@/core/snippets";
import { type JudgedBug, judgeLocally } from "@/core/suppressions/local";
import type { Rule } from "@/core/suppressions/rule";
import { verdictOf } from "@/core/verdict";
import { plural, printable } from "./terminal";

type ShownRun = Pick<Run, "target" | "tool" | "sites" | "reasons" | "notes" | "snippets" | "filtered" | "command">;
type Finding = Receipt["findings"][number];
type Colors = ReturnType<typeof picocolors.createColors>;

const MAX_FINDINGS = 20;
const MAX_NOTES = 5;
const MAX_LINE = 400;

/** What a person reads at the end: each finding, then each run's outcome. With no receipt, only `rules` count. */
export function summarize<Shown extends ShownRun>(
  runs: Shown[],
  receipt: Receipt | null,
  stream: { isTTY?: boolean },
  rules: Rule[] = [],
  isListed: (run: Shown) => boolean = () => true,
): string {
  const colors = picocolors.createColors(Boolean(stream.isTTY) && picocolors.isColorSupported);
  const bugsByRun = runs.map((run) => groupSites(run.sites, run.snippets));
  const bugs = judgeLocally(runs, rules).toSorted((a, b) => Number(b.gates) - Number(a.gates));
  // A location names its file by its path in the checkout.
  const snippets = indexSnippets(runs.flatMap((run) => run.snippets.map((s) => ({ ...s, file: s.path }))));
  const findings = receipt?.findings.toSorted((a, b) => Number(b.gates) - Number(a.gates));
  const total = (findings ?? bugs).length;
  const blocks = findings
    ? findings.slice(0, MAX_FINDINGS).map((finding) => findingLines(finding, bugs, snippets, colors))
    : bugs.slice(0, MAX_FINDINGS).map((bug) => bugLines(bug, snippets, colors));
  if (total > MAX_FINDINGS) blocks.push([`… and ${plural(total - MAX_FINDINGS, "more finding")}`]);
  blocks.push(
    runs.flatMap((run, i) => (isListed(run) ? runLines(run, bugsByRun[i]?.length ?? 0, receipt?.runs[i], colors) : [])),
  );
  const judged = findings ?? (bugs.some(({ gates }) => !gates) ? bugs : []);
  if (judged.length > 0) blocks.push([colors.bold(gateLine(judged))]);
  return blocks.flatMap((lines) => (lines.length > 0 ? `${lines.join("\n")}\n` : [])).join("\n");
}

function safe(text: string): string {
  return printable(text.length > MAX_LINE ? `${text.slice(0, MAX_LINE)}…` : text);
}

function bugLines(bug: JudgedBug, snippets: SnippetIndex, colors: Colors): string[] {
  if (bug.suppressedBy) {
    return [`• ${headline(bug, colors)} [suppressed: ${safe(bug.suppressedBy.reason)}]`, ...placeLines(bug.location)];
  }
  return [
    `${colors.red("✗")} ${headline(bug, colors)}`,
    `  ${safe(sentenceOf(bug.report))}`,
    ...placeLines(bug.location, snippets),
  ];
}

/** The board says which findings there are; the agent's own reading adds the sentence and the source. */
function findingLines(finding: Finding, bugs: Bug[], snippets: SnippetIndex, colors: Colors): string[] {
  const link = `  ${colors.cyan(printable(finding.url))}`;
  if (!finding.gates) {
    const why = standingOf(finding).remark ?? "known";
    return [`• ${headline(finding, colors)} [${why}]`, ...placeLines(finding.location), link];
  }
  const why = finding.isNew ? "new" : finding.status === "regressed" ? "regressed" : "not on the default branch";
  const bug = bugs.find(({ title, location }) => title === finding.title && location?.line === finding.location?.line);
  return [
    `${colors.red("✗")} ${headline(finding, colors)} [${why}]`,
    ...(bug ? [`  ${safe(sentenceOf(bug.report))}`] : []),
    ...placeLines((bug ?? finding).location, snippets),
    link,
  ];
}

function headline({ title, count }: { title: string; count: number }, colors: Colors): string {
  return `${colors.bold(safe(title))} (${plural(count, "report")})`;
}

function placeLines(location: Location | null, snippets?: SnippetIndex): string[] {
  if (!location) return [];
  const { file, line } = location;
  const snippet = snippets?.(file, line);
  const place = `  at ${safe(file)}:${line}`;
  const text = snippet?.lines[line - snippet.firstLine];
  return text === undefined ? [place] : [place, `  ${line} | ${safe(text.trim())}`];
}

function runLines(
  run: ShownRun,
  bugCount: number,
  stored: Receipt["runs"][number] | undefined,
  colors: Colors,
): string[] {
  const failed = failedWithNoFindings(run.reasons, bugCount);
  const owner = stored && { id: stored.id, project: /\/p\/([^/]+)\/runs\//.exec(stored.url)?.[1] };
  const { outcome, complete } = verdictOf(run);
  const words = {
    clean: colors.green("clean"),
    incomplete: colors.yellow(failed ? "incomplete (failed, no findings)" : "incomplete"),
    findings: plural(bugCount, "finding") + (complete ? "" : `, ${colors.yellow("incomplete")}`),
  }[outcome];
  return [
    `${run.tool ?? "log"} of ${safe(run.target)}: ${words}${run.filtered ? " (filtered: not everything was checked)" : ""}`,
    ...run.reasons.map(({ code, message }) => `  ${code}: ${safe(message)}`),
    ...run.notes.slice(0, MAX_NOTES).map((note) => `  note: ${safe(note)}`),
    ...(failed && run.command ? [`  to look inside a kernel: ${safe(debugSuggestion(run.command, owner))}`] : []),
    ...(stored ? [`  ${colors.cyan(printable(stored.url))}`] : []),
  ];
}

function gateLine(findings: { gates: boolean }[]): string {
  const gating = findings.filter((finding) => finding.gates).length;
  const total = plural(findings.length, "finding");
  return gating === 0 ? `Nothing new: ${total}, known, dismissed or suppressed.` : `${total}, ${gating} gating.`;
}
