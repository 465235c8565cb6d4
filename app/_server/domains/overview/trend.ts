import { isOpen, STATUSES } from "@/core/schema/vocabulary";
import { getDb, type Project } from "@/app/_server/platform/db";
import { countListed } from "../findings/list";
import { findingsQuerySchema, queryOfParams } from "../findings/list-query";

export interface Day {
  /** In UTC, as 2026-01-31. */
  date: string;
  /** Findings that were new, or came back. */
  added: number;
  fixed: number;
  /** Open at the end of the day. */
  open: number;
}

/** A number of findings, and the query string of the list that has them. */
export interface Total {
  count: number;
  query: string;
}

export interface Trend {
  /** Oldest first. */
  days: Day[];
  totals: { open: Total; added: Total; fixed: Total };
}

const DAY_MS = 24 * 60 * 60_000;

/** The default branch's findings over the last days. */
export async function trendOf(project: Project, length: number): Promise<Trend> {
  const now = Date.now();
  const dateOf = (daysAgo: number): string => new Date(now - daysAgo * DAY_MS).toISOString().slice(0, 10);
  const since = dateOf(length - 1);
  const [days, open, added, fixed] = await Promise.all([
    readDays(project, since, dateOf(0)),
    totalOf(project, [
      ["branch", project.defaultBranch],
      ...STATUSES.filter(isOpen).map((status) => ["status", status]),
    ]),
    totalOf(project, [["openedSince", since]]),
    totalOf(project, [["fixedSince", since]]),
  ]);
  return { days, totals: { open, added, fixed } };
}

async function totalOf(project: Project, filters: string[][]): Promise<Total> {
  const params = new URLSearchParams(filters);
  const count = await countListed(project, findingsQuerySchema.parse(queryOfParams(params)));
  return { count, query: params.toString() };
}

/** A finding's odd turns open it and its even ones fix it. One that was fixed before the first day adds nothing. */
function readDays(project: Project, first: string, last: string): Promise<Day[]> {
  return getDb().$queryRaw<Day[]>`
    WITH changes AS (
      SELECT least(at::date, ${last}::date) AS date,
        count(*) FILTER (WHERE turn % 2 = 1)::int AS added, count(*) FILTER (WHERE turn % 2 = 0)::int AS fixed
      FROM (SELECT unnest(turns) AS at, generate_series(1, cardinality(turns)) AS turn FROM findings
        WHERE project_id = ${project.id} AND merged_into_id IS NULL
          AND (closed_at IS NULL OR closed_at >= ${first}::timestamptz)) turns
      GROUP BY 1)
    SELECT day::date::text AS date, coalesce(added, 0) AS added, coalesce(fixed, 0) AS fixed,
      (SELECT coalesce(sum(added - fixed), 0)::int FROM changes WHERE date <= day) AS open
    FROM generate_series(${first}::timestamp, ${last}::timestamp, '1 day') day LEFT JOIN changes ON date = day
    ORDER BY day`;
}
