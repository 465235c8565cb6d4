import { getDb, type Project } from "../db";
import { countOpen } from "../findings/list";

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
  const today = Math.floor(Date.now() / DAY_MS) * DAY_MS;
  const changes = await getDb().$queryRaw<Omit<Day, "open">[]>`
    SELECT to_char(least(r.started_at, e.at, now()) AT TIME ZONE 'UTC', 'YYYY-MM-DD') AS date,
           count(*) FILTER (WHERE e.type <> 'fixed')::int AS added,
           count(*) FILTER (WHERE e.type = 'fixed')::int AS fixed
    FROM finding_events e JOIN findings f ON f.id = e.finding_id LEFT JOIN runs r ON r.id = e.run_id
    WHERE e.project_id = ${project.id} AND e.at >= ${new Date(today - (length - 1) * DAY_MS)}
      AND e.type IN ('new', 'regressed', 'reopened', 'fixed') AND f.on_default_branch AND f.merged_into_id IS NULL
    GROUP BY 1`;
  const byDate = new Map(changes.map((change) => [change.date, change]));
  let open = await countOpen(project);
  const days: Day[] = [];
  for (let back = 0; back < length; back++) {
    const date = new Date(today - back * DAY_MS).toISOString().slice(0, 10);
    const { added = 0, fixed = 0 } = byDate.get(date) ?? {};
    days.unshift({ date, added, fixed, open });
    open = Math.max(0, open - added + fixed);
  }
  return days;
}
