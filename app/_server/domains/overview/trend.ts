import { getDb, type Project } from "@/app/_server/platform/db";
import { countListed } from "../findings/list";

export interface Day {
  /** In UTC, as 2026-01-31. */
  date: string;
  /** Findings that were new, or came back. */
  added: number;
  fixed: number;
  /** Open at the end of the day. */
  open: number;
}

const DAY_MS = 24 * 60 * 60_000;

/** The default branch's findings over the last days, oldest first. It is counted back from those open now. */
export async function trendOf(project: Project, length: number): Promise<Day[]> {
  const first = Math.floor(Date.now() / DAY_MS) - length + 1;
  const trend = Array.from({ length }, (_, index) => {
    return { date: new Date((first + index) * DAY_MS).toISOString().slice(0, 10), added: 0, fixed: 0, open: 0 };
  });
  const counts = await getDb().$queryRaw<Omit<Day, "open">[]>`
    SELECT least(r.started_at, e.at, now())::date::text AS date, count(*) FILTER (WHERE e.type <> 'fixed')::int AS added,
      count(*) FILTER (WHERE e.type = 'fixed')::int AS fixed
    FROM finding_events e JOIN findings f ON f.id = e.finding_id LEFT JOIN runs r ON r.id = e.run_id
    WHERE e.project_id = ${project.id} AND e.type IN ('new', 'regressed', 'reopened', 'fixed')
      AND f.on_default_branch AND f.merged_into_id IS NULL GROUP BY 1`;
  for (const day of trend)
    Object.assign(
      day,
      counts.find(({ date }) => date === day.date),
    );
  let open = await countListed(project, { branch: [project.defaultBranch], status: ["open", "regressed"] });
  for (const day of trend.toReversed()) {
    day.open = open;
    open = Math.max(0, open - day.added + day.fixed);
  }
  return trend;
}
