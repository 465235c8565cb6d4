import { appendFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { type Check, type Group, standingOf } from "@/core/check/check";
import { checkMarkdown } from "@/core/check/markdown";
import { sourceUrlOf } from "@/core/check/source-url";
import { endingOf, gapsOf, isAccountedFor } from "@/core/evidence/accounted";
import { markdownCode, markdownLink } from "@/core/base/markdown";
import type { Run } from "@/core/schema/upload";
import { testsOf } from "@/core/schema/suite";
import { clip } from "@/core/base/words";
import { jobSummaryFile, sourceBrowserUrl } from "../context/ci";
import { causeOf } from "../shared/exit";

import { tell } from "../shared/terminal";
import { EARLIER, type Conclusion } from "./conclusion";

/** GitHub drops a step's whole summary if it is larger, and a step may run many tests. */
const STEP_BYTES = 2 ** 20;
const RESULT_BYTES = 64 * 1024;
const MAX_RUNS_NAMED = 5;
const MAX_TARGET = 120;

/** Adds a result to the GitHub job's summary, and to the file that the user named. A failure here fails nothing. */
export async function writeJobSummary(
  result: Conclusion,
  commit: string | null,
  named: string | undefined,
): Promise<void> {
  const limits = new Map<string, number>();
  const stepFile = jobSummaryFile();
  if (named) limits.set(resolve(named), Infinity);
  if (stepFile) limits.set(resolve(stepFile), STEP_BYTES);
  if (limits.size === 0) return;
  const check = checkOf(result, commit);
  for (const [file, limit] of limits) {
    await append(file, check, limit).catch((error: unknown) => {
      tell(`cannot add to the summary ${file}: ${causeOf(error)}`);
    });
  }
}

async function append(file: string, check: Check, limit: number): Promise<void> {
  const room = limit - ((await stat(file).catch(() => null))?.size ?? 0);
  // The empty line parts it from whatever the file ends with.
  const text = `\n${checkMarkdown(check, Math.min(room, RESULT_BYTES) - 1)}`;
  if (Buffer.byteLength(text) > room) throw new Error("it is as large as GitHub allows");
  await appendFile(file, text);
}

function checkOf({ runs, receipt, findings, lost }: Conclusion, commit: string | null): Check {
  const seen = findings.map((finding) => ({
    ...finding,
    ...standingOf(finding),
    ...(finding.isEarlier && { remark: EARLIER }),
    tests: testsOf(finding.bug?.sites ?? []),
  }));
  const browser = sourceBrowserUrl();
  const section = (group: Group): Check["findings"][Group] => {
    const members = seen.filter((finding) => finding.group === group);
    const shown = members.map((finding) => ({ ...finding, sourceUrl: sourceUrlOf(browser, commit, finding.location) }));
    return { total: shown.length, shown };
  };
  const told = runs.map((run, i) => ({ ...run, url: receipt?.runs[i]?.url }));
  return {
    scope: scopeOf(told) + (receipt || lost ? "" : " No board answered, so no finding counts as known."),
    findings: {
      new: section("new"),
      fixed: section("fixed"),
      known: section("known"),
      dismissed: section("dismissed"),
    },
    incomplete: told
      .map((run) => ({ ...run, reasons: gapsOf(endingOf(run)), accountedFor: isAccountedFor(endingOf(run)) }))
      .filter(({ reasons }) => reasons.length > 0),
    missing: [],
    lost,
    url: receipt?.runs[0]?.url,
  };
}

function scopeOf(runs: (Run & { url?: string })[]): string {
  const named = runs.slice(0, MAX_RUNS_NAMED).map(({ target, tool, filtered, url }) => {
    const run = markdownCode(clip(target, MAX_TARGET)) + (tool ? ` under ${tool}` : "");
    return markdownLink(run, url) + (filtered ? " (filtered)" : "");
  });
  const more = runs.length - named.length;
  return `Checked ${named.join(", ")}${more > 0 ? ` and ${more} more` : ""}.`;
}
