import picocolors from "picocolors";
import { standingOf } from "@/core/check/check";
import { debugSuggestion, failedWithNoFindings } from "@/core/debugger/failed-run";
import { sentenceOf } from "@/core/identity/describe";
import { endingOf, gapsOf, isAccountedFor } from "@/core/evidence/accounted";
import { groupSites } from "@/core/identity/bugs";
import { describeKernelChecks } from "@/core/runs/kernel-counts";
import { describeLaunches } from "@/core/runs/launch-counts";
import type { Location, Receipt, Run } from "@/core/schema/upload";
import { indexSnippets, type SnippetIndex } from "@/core/identity/snippets";
import { describeSuite, someOf, testsOf } from "@/core/schema/suite";
import { plural, printable } from "../shared/terminal";
import { EARLIER, type Finding, type Conclusion } from "./conclusion";

/** `parse` has only a log. */
type ShownRun = Omit<Run, "source" | "startedAt" | "machine">;

type Colors = ReturnType<typeof picocolors.createColors>;

const MAX_FINDINGS = 20;
const MAX_NOTES = 5;
const MAX_LINE = 400;

/** What a person reads at the end: each finding, then each run's outcome.  */
export function summarize<Shown extends ShownRun>(
  { runs, receipt, findings }: Conclusion<Shown>,
  stream: { isTTY?: boolean },
  isListed: (run: Shown) => boolean = () => true,
): string {
  const colors = picocolors.createColors(Boolean(stream.isTTY) && picocolors.isColorSupported);
  const bugsByRun = runs.map((run) => groupSites(run.sites, run.snippets));

  // A location names its file by its path in the checkout.
  const snippets = indexSnippets(runs.flatMap((run) => run.snippets.map((s) => ({ ...s, file: s.path }))));
  const total = findings.length;
  const shown = findings.toSorted((a, b) => Number(b.gates) - Number(a.gates)).slice(0, MAX_FINDINGS);
  const blocks = shown.map((finding) => findingLines(finding, snippets, colors));
  if (total > MAX_FINDINGS) blocks.push([`… and ${plural(total - MAX_FINDINGS, "more finding")}`]);
  blocks.push(
    runs.flatMap((run, i) => (isListed(run) ? runLines(run, bugsByRun[i]?.length ?? 0, receipt?.runs[i], colors) : [])),
  );
  const isJudged = receipt ? total > 0 : findings.some(({ gates }) => !gates);
  if (isJudged) blocks.push([colors.bold(gateLine(findings, runs))]);
  return blocks.flatMap((lines) => (lines.length > 0 ? `${lines.join("\n")}\n` : [])).join("\n");
}

function safe(text: string): string {
  return printable(text.length > MAX_LINE ? `${text.slice(0, MAX_LINE)}…` : text);
}

/** With no board, only a rule has anything to say. */
function remarkOn(finding: Finding): string | undefined {
  const { url, bug, gates, isEarlier, isNew, status } = finding;
  if (url === undefined) return bug?.suppressedBy && `suppressed: ${safe(bug.suppressedBy.reason)}`;
  if (!gates) return standingOf(finding).remark ?? "known";
  return isEarlier ? EARLIER : isNew ? "new" : status === "regressed" ? "regressed" : "not yet known";
}

/** The board says which findings there are; the agent's own reading adds the sentence and the source. */
function findingLines(finding: Finding, snippets: SnippetIndex, colors: Colors): string[] {
  const { title, location, count, url, bug, gates, isEarlier } = finding;
  const remark = remarkOn(finding);
  const reports = isEarlier ? "" : ` (${plural(count, "report")})`;
  const headline = `${gates ? colors.red("✗") : "•"} ${colors.bold(safe(title))}${reports}${remark ? ` [${remark}]` : ""}`;
  const link = url === undefined ? [] : [`  ${colors.cyan(printable(url))}`];
  if (isEarlier || (remark && !gates)) return [headline, ...placeLines(location), ...link];
  const tests = testsOf(bug?.sites ?? []);
  return [
    headline,
    ...(bug ? [`  ${safe(sentenceOf(bug.report))}`] : []),
    ...placeLines((bug ?? finding).location, snippets),
    ...(tests.length > 0 ? [`  in ${safe(someOf(tests))}`] : []),
    ...(bug?.report.hint ? [`  hint: ${safe(bug.report.hint)}`] : []),
    ...link,
  ];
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
