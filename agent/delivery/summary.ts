import picocolors from "picocolors";
import { standingOf } from "@/core/check/check";
import { debugSuggestion, failedWithNoFindings } from "@/core/debugger/failed-run";
import { sentenceOf } from "@/core/identity/describe";
import { endingOf, gapsOf, isAccountedFor } from "@/core/evidence/accounted";
import { type Bug, groupSites } from "@/core/identity/bugs";
import { describeKernelChecks } from "@/core/runs/kernel-counts";
import { describeLaunches } from "@/core/runs/launch-counts";
import type { Location, Receipt, Run } from "@/core/schema/upload";
import { indexSnippets, type SnippetIndex } from "@/core/identity/snippets";
import { describeSuite, someOf, testsOf } from "@/core/schema/suite";
import { type JudgedBug, judgeLocally } from "@/core/suppressions/local";
import type { Rule } from "@/core/schema/rule";
import { plural, printable } from "../shared/terminal";

type ShownRun = Pick<
  Run,
  | "target"
  | "tool"
  | "sites"
  | "reasons"
  | "notes"
  | "snippets"
  | "filtered"
  | "narrowing"
  | "command"
  | "settings"
  | "counters"
  | "suite"
>;
type Finding = Receipt["findings"][number] & { isEarlier?: boolean };
type Colors = ReturnType<typeof picocolors.createColors>;

/** Said of a finding that these runs missed, and that fails them all the same. */
export const EARLIER = "seen by an earlier run of this commit";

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
  const earlier = (receipt?.earlier ?? []).map((finding) => ({ ...finding, isEarlier: true }));
  const findings = receipt && [...receipt.findings, ...earlier].sort((a, b) => Number(b.gates) - Number(a.gates));
  const total = (findings ?? bugs).length;
  const blocks = findings
    ? findings.slice(0, MAX_FINDINGS).map((finding) => findingLines(finding, bugs, snippets, colors))
    : bugs.slice(0, MAX_FINDINGS).map((bug) => bugLines(bug, snippets, colors));
  if (total > MAX_FINDINGS) blocks.push([`… and ${plural(total - MAX_FINDINGS, "more finding")}`]);
  blocks.push(
    runs.flatMap((run, i) => (isListed(run) ? runLines(run, bugsByRun[i]?.length ?? 0, receipt?.runs[i], colors) : [])),
  );
  const judged = findings ?? (bugs.some(({ gates }) => !gates) ? bugs : []);
  if (judged.length > 0) blocks.push([colors.bold(gateLine(judged, runs))]);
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
    `${bug.gates ? colors.red("✗") : "•"} ${headline(bug, colors)}`,
    `  ${safe(sentenceOf(bug.report))}`,
    ...placeLines(bug.location, snippets),
    ...testLines(bug),
    ...hintLines(bug),
  ];
}

/** The board says which findings there are; the agent's own reading adds the sentence and the source. */
function findingLines(finding: Finding, bugs: Bug[], snippets: SnippetIndex, colors: Colors): string[] {
  const link = `  ${colors.cyan(printable(finding.url))}`;
  if (!finding.gates) {
    const why = standingOf(finding).remark ?? "known";
    return [`• ${headline(finding, colors)} [${why}]`, ...placeLines(finding.location), link];
  }
  if (finding.isEarlier) {
    return [
      `${colors.red("✗")} ${colors.bold(safe(finding.title))} [${EARLIER}]`,
      ...placeLines(finding.location),
      link,
    ];
  }
  const why = finding.isNew ? "new" : finding.status === "regressed" ? "regressed" : "not yet known";
  const bug = bugs.find(({ title, location }) => title === finding.title && location?.line === finding.location?.line);
  return [
    `${colors.red("✗")} ${headline(finding, colors)} [${why}]`,
    ...(bug ? [`  ${safe(sentenceOf(bug.report))}`] : []),
    ...placeLines((bug ?? finding).location, snippets),
    ...testLines(bug),
    ...hintLines(bug),
    link,
  ];
}

function testLines(bug: Bug | undefined): string[] {
  const tests = testsOf(bug?.sites ?? []);
  return tests.length > 0 ? [`  in ${safe(someOf(tests))}`] : [];
}

function hintLines(bug: Bug | undefined): string[] {
  return bug?.report.hint ? [`  hint: ${safe(bug.report.hint)}`] : [];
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
  const gaps = gapsOf(endingOf(run));
  const outcome = run.sites.length > 0 ? "findings" : gaps.length > 0 ? "incomplete" : "clean";
  const launches = describeLaunches(run.counters);
  const kernels = describeKernelChecks(run);
  const words = {
    clean: colors.green("clean"),
    incomplete: colors.yellow(failed ? "incomplete (failed, no findings)" : "incomplete"),
    findings: plural(bugCount, "finding") + (gaps.length === 0 ? "" : `, ${colors.yellow("incomplete")}`),
  }[outcome];
  return [
    `${run.tool ?? "log"} of ${safe(run.target)}: ${words}${filterRemark(run)}`,
    ...(launches ? [`  launches: ${launches}`] : []),
    ...(kernels ? [`  inside kernels: ${safe(kernels)}`] : []),
    ...(run.suite ? [`  tests: ${describeSuite(run.suite)}`] : []),
    ...gaps.map(({ code, message }) => `  ${code}: ${safe(message)}`),
    ...run.notes.slice(0, MAX_NOTES).map((note) => `  note: ${safe(note)}`),
    ...(failed && run.command ? [`  to look inside a kernel: ${safe(debugSuggestion(run.command, owner))}`] : []),
    ...(stored ? [`  ${colors.cyan(printable(stored.url))}`] : []),
  ];
}

function filterRemark({ filtered, narrowing }: ShownRun): string {
  const by = narrowing ? ` by ${safe(Object.keys(narrowing).join(", "))}` : "";
  return filtered ? ` (filtered${by}: not everything was checked)` : "";
}

function gateLine(findings: { gates: boolean }[], runs: ShownRun[]): string {
  const gating = findings.filter((finding) => finding.gates).length;
  const total = plural(findings.length, "finding");
  if (gating > 0) return `${total}, ${gating} gating.`;
  const open = runs.filter((run) => !isAccountedFor(endingOf(run))).length;
  const rest = open > 0 ? ` But that does not excuse ${plural(open, "run")} that failed or left code unchecked.` : "";
  return `Nothing new: ${total}, known, dismissed or suppressed.${rest}`;
}
