import { z } from "zod";
import type { Missing } from "@/core/evidence/commit";
import { gates } from "@/core/evidence/known";
import { type ExportedFinding, type ExportedRun, exportedRun, type ExportSource } from "@/core/exports/source";
import { groupBy } from "@/core/base/group";
import type { Report, Snippet } from "@/core/schema/report";
import { EXPORT_FORMATS, isOpen } from "@/core/schema/vocabulary";
import { getDb, type Project } from "@/app/_server/platform/db";
import { storable } from "@/app/_server/platform/db/storable";
import { type FindingItem, listFindings } from "@/app/_server/domains/findings/list";
import { boundedCondition } from "@/app/_server/domains/findings/list-bound";
import { findingsQuerySchema, queryOfParams } from "@/app/_server/domains/findings/list-query";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import { latestChecks } from "@/app/_server/domains/status/latest";
import { listSuppressors } from "@/app/_server/domains/suppressions/list";

export const exportQuerySchema = findingsQuerySchema
  .omit({ limit: true, offset: true, cursor: true })
  .extend({ format: z.enum(EXPORT_FORMATS) });

type ExportQuery = z.output<typeof exportQuerySchema>;

const BATCH = 500;

/** A misspelt filter is refused: it would otherwise export everything without a word. */
export function readExportQuery(params: URLSearchParams): ExportQuery {
  const known = Object.keys(exportQuerySchema.shape);
  const unknown = [...params.keys()].find((name) => !known.includes(name) && name !== "page");
  if (unknown !== undefined) throw new Refusal("invalid", `"${unknown}" is not one of ${known.join(", ")}`);
  return storable(validate(exportQuerySchema, { ...queryOfParams(params), format: params.get("format") }));
}

/** The findings that pass the filters. They are read as the export is written. */
export async function exportSource(project: Project, query: ExportQuery, origin: string): Promise<ExportSource> {
  async function* findings(): AsyncGenerator<ExportedFinding[]> {
    // An upload moves findings in the list's usual order, and an export that it overlaps would skip them.
    const sort = query.sort.length > 0 ? query.sort : [{ id: "id" as const, desc: false }];
    let cursor: string | undefined;
    do {
      const page = await listFindings(project, { ...query, sort, limit: BATCH, cursor });
      yield await describe(page.items, origin);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
  }
  // Once the download has begun, nobody would hear of a refusal.
  await boundedCondition(project, { ...query, limit: BATCH, offset: 0 });
  const { runs, missing } = await latestChecks(project, query);
  return { runs: [...worstOf(runs.map(exportedRun)), ...missing.map(absentRun)], findings: findings() };
}

/** One for each target and tool: of ranks, shards and GPUs, one that was cut short speaks for all. */
function worstOf(runs: ExportedRun[]): ExportedRun[] {
  const worstFirst = (a: ExportedRun, b: ExportedRun): number =>
    Number(a.accountedFor) - Number(b.accountedFor) ||
    b.reasons.length - a.reasons.length ||
    b.findingCount - a.findingCount;
  return [...groupBy(runs, ({ target, tool }) => `${tool} ${target}`).values()].flatMap((own) =>
    own.sort(worstFirst).slice(0, 1),
  );
}

function absentRun({ tool, ranksOf, indexes, count }: Missing): ExportedRun {
  const which = `${ranksOf ? "rank" : "shard"} ${indexes.join(", ")} of ${count}`;
  const reasons = [{ code: "no-output" as const, message: `No result has arrived from ${which}.` }];
  return exportedRun({
    target: ranksOf ?? `the other shards of ${count}`,
    tool,
    reasons,
    faulted: false,
    findingCount: 0,
  });
}

interface Told {
  id: number;
  fingerprint: string;
  report: Report;
  snippets: Snippet[];
}

async function describe(items: FindingItem[], origin: string): Promise<ExportedFinding[]> {
  const ids = items.map(({ id }) => Number(id));
  const rows = await getDb().$queryRaw<Told[]>`
    SELECT f.id, f.fingerprint, s.sites -> 0 -> 'report' AS report, s.snippets
    FROM findings f JOIN sightings s ON s.finding_id = f.id AND s.run_id = f.shown_run_id
    WHERE f.id = ANY(${ids}::int[])`;
  const told = new Map(rows.map((row) => [String(row.id), row]));
  const reasons = new Map((await listSuppressors(ids)).map(({ findingId, rule }) => [String(findingId), rule.reason]));
  return items.map((item) => {
    const { id, title, kind, location, status, review, reason, count, tools, targets, tests } = item;
    const row = told.get(id);
    if (!row) throw new Error(`finding ${id} has no sighting to tell it`);
    return {
      ...{ id, url: origin + item.url, title, kind, location, status, review, reason },
      suppression: item.suppressed ? (reasons.get(id) ?? "") : null,
      // A list is not a change to judge, so a known finding fails it too.
      gates: isOpen(status) && gates({ ...item, known: false }),
      ...{
        count,
        tools,
        targets,
        tests,
        firstSeenAt: item.firstSeenAt.toISOString(),
        lastSeenAt: item.lastSeenAt.toISOString(),
      },
      ...{ fingerprint: row.fingerprint, report: row.report, snippets: row.snippets },
    };
  });
}
