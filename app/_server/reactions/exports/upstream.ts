import { type UpstreamFinding, upstreamReport } from "@/core/exports/upstream-report";
import { getDb } from "@/app/_server/platform/db";
import type { FindingDetail } from "@/app/_server/domains/findings/detail";
import { sawAnyOf } from "@/app/_server/domains/runs/sightings";

const MAX_MACHINES = 20;

/** A finding as Markdown, for a report to the people whose code it is in. */
export async function findingMarkdown({ finding, shown, merged }: FindingDetail): Promise<string> {
  const { run, sites, snippets } = shown;
  const report = sites[0]?.report;
  if (!report) throw new Error(`finding ${finding.id} has no report`);
  const ids = [finding, ...merged].map(({ id }) => Number(id));
  const machines = await getDb().$queryRaw<UpstreamFinding["machines"]>`
    SELECT DISTINCT gpu, compute_capability AS "computeCapability", driver, toolkit, tool_version AS "toolVersion"
    FROM runs WHERE ${sawAnyOf(ids)} ORDER BY gpu, toolkit LIMIT ${MAX_MACHINES}`;
  const reproduce = run.reproduce.length > 0 ? run.reproduce : run.command;
  return upstreamReport({ ...finding, report, snippets, reproduce, commit: run.commit, machines });
}
