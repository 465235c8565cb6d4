import { isOpen, STATUSES } from "@/core/schema/vocabulary";
import { getDb, Prisma, type Project } from "@/app/_server/platform/db";
import { countListed } from "../findings/list";
import { listedIn } from "../findings/list-filter";
import { queryOfParams } from "../findings/list-query";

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
  const count = await countListed(project, queryOfParams(params));
  return { count, query: params.toString() };
}

/**
 * A finding's odd turns open it and its even ones fix it. One that was fixed before the first day adds nothing. Its
 * last opening and fix are read from an index, and only the turns before those from the table.
 */
function readDays(project: Project, first: string, last: string): Promise<Day[]> {
  const findings = Prisma.sql`findings f
    WHERE ${listedIn(project)} AND (closed_at IS NULL OR closed_at >= ${first}::timestamptz)`;
  return getDb().$queryRaw<Day[]>`
    WITH spans AS (
      SELECT opened_at::date AS opened, closed_at::date AS closed, count(*) AS n FROM ${findings} GROUP BY 1, 2
      UNION ALL SELECT turns[turn]::date, turns[turn + 1]::date, 1
      FROM (SELECT turns FROM ${findings} AND cardinality(turns) > 2) back,
        generate_series(1, cardinality(turns) - 2, 2) turn),
    changes AS (
      SELECT least(date, ${last}::date) AS date, sum(added)::int AS added, sum(fixed)::int AS fixed
      FROM spans, LATERAL (VALUES (opened, n, 0), (closed, 0, n)) turn (date, added, fixed)
      WHERE date IS NOT NULL GROUP BY 1)
    SELECT day::date::text AS date, coalesce(added, 0) AS added, coalesce(fixed, 0) AS fixed,
      (SELECT coalesce(sum(added - fixed), 0)::int FROM changes WHERE date <= day) AS open
    FROM generate_series(${first}::timestamp, ${last}::timestamp, '1 day') day LEFT JOIN changes ON date = day
    ORDER BY day`;
}
