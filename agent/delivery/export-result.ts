import { firstReviewOf } from "@/core/evidence/known";
import { endingOf } from "@/core/evidence/accounted";
import { EXPORTS } from "@/core/exports/formats";
import { type ExportedFinding, exportedRun, type ExportSource, type SkippedRun } from "@/core/exports/source";
import { groupSites } from "@/core/identity/bugs";
import { testsOf } from "@/core/schema/suite";
import type { ExportFormat } from "@/core/schema/vocabulary";
import { writeOutput } from "../shared/output-file";
import { counterparts, type Conclusion } from "./conclusion";

export interface ExportRequest {
  format: ExportFormat;
  /** Absent, standard output. */
  file?: string;
}

type Exported = Conclusion & { skipped?: SkippedRun[] };

/** Writes what some runs found. With a receipt, each finding stands as the board judged it. */
export function exportResult(result: Exported, { format, file }: ExportRequest): Promise<void> {
  return writeOutput(EXPORTS[format].write(sourceOf(result)), file);
}

function sourceOf({ runs, receipt, bugs, skipped, lost }: Exported): ExportSource {
  const told = counterparts(bugs, receipt?.findings ?? []);
  // The board may have merged a bug into another. It can have failed the job only if something did.
  const mayGate = receipt?.findings.some(({ gates }) => gates) ?? true;
  const runOf = new Map(runs.flatMap((run) => run.sites.map((site) => [site, run] as const)));
  const findings = bugs.map((bug): ExportedFinding => {
    const { title, location, count, fingerprint, report } = bug;
    const known = told.get(bug);
    const files = new Set(report.stacks.flatMap(({ frames }) => frames.map(({ file }) => file)));
    return {
      ...{ id: known?.id ?? null, url: known?.url ?? null, title, kind: report.kind, location },
      ...{ status: known?.status ?? "open", review: known?.review ?? firstReviewOf(report.kind), reason: null },
      suppression: bug.suppressedBy?.reason ?? (known?.suppressed ? "by a rule on the board" : null),
      gates: known?.gates ?? (bug.gates && mayGate),
      count,
      tools: [...new Set(bug.sites.map((site) => runOf.get(site)?.tool ?? site.report.tool))],
      targets: [...new Set(bug.sites.flatMap((site) => runOf.get(site)?.target ?? []))],
      tests: testsOf(bug.sites),
      ...{ firstSeenAt: null, lastSeenAt: null, fingerprint, report },
      snippets: runOf.get(bug.sites[0]!)?.snippets.filter(({ file }) => files.has(file)) ?? [],
    };
  });
  return {
    runs: runs.map((run) => {
      const { target, tool, sites, snippets } = run;
      return exportedRun({ target, tool, ...endingOf(run), findingCount: groupSites(sites, snippets).length });
    }),
    earlier: receipt?.earlier,
    skipped,
    lost,
    findings: [findings],
  };
}
