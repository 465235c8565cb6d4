import { getDb, type Project } from "../db";
import { withCatalog } from "../findings/catalog";
import type { Group } from "../findings/catalog/catalog";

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
  const { open: openNow, elsewhere } = await readDefaultBranch(project);
  // One run causes many events, so they are counted before they meet their runs.
  const changes = await getDb().$queryRaw<{ day: number; added: number; fixed: number }[]>`
    SELECT floor(date_part('epoch', least(r.started_at, e.at, now())) / 86400) AS day,
           sum(e.added)::int AS added, sum(e.fixed)::int AS fixed
    FROM (
      SELECT run_id, at, count(*) FILTER (WHERE type <> 'fixed') AS added, count(*) FILTER (WHERE type = 'fixed') AS fixed
      FROM finding_events WHERE project_id = ${project.id} AND at >= ${new Date(today - (length - 1) * DAY_MS)}
        AND type IN ('new', 'regressed', 'reopened', 'fixed') AND finding_id <> ALL(${`{${elsewhere.join()}}`}::int[])
      GROUP BY 1, 2) e LEFT JOIN runs r ON r.id = e.run_id
    GROUP BY 1`;
  const byTime = new Map(changes.map((change) => [change.day * DAY_MS, change]));
  let open = openNow;
  const days: Day[] = [];
  for (let back = 0; back < length; back++) {
    const date = new Date(today - back * DAY_MS).toISOString().slice(0, 10);
    const { added = 0, fixed = 0 } = byTime.get(today - back * DAY_MS) ?? {};
    days.unshift({ date, added, fixed, open });
    open = Math.max(0, open - added + fixed);
  }
  return days;
}

/** How many of the default branch's findings are not fixed, and the ids of the findings that are not its own. */
function readDefaultBranch(project: Project): Promise<{ open: number; elsewhere: number[] }> {
  const isOwn = (group: Group): boolean => group.onDefaultBranch && group.mergedIntoId === null;
  return withCatalog(project.id, (catalog) => ({
    open: catalog.groups.reduce((sum, group) => sum + (isOwn(group) && group.status !== "fixed" ? group.size : 0), 0),
    elsewhere: catalog.idsIn((group) => !isOwn(group)),
  }));
}
