import type { Project } from "@/app/_server/platform/db";
import type { Group } from "../findings/catalog/catalog";
import { readTurningPoints } from "../findings/catalog/turning-points";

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

const isOwn = (group?: Group): boolean => group?.onDefaultBranch === true && group.mergedIntoId === null;

/** The default branch's findings over the last days, oldest first. It is counted back from those open now. */
export async function trendOf(project: Project, length: number): Promise<Day[]> {
  const { catalog, findingIds, days, isFix } = await readTurningPoints(project.id);
  const first = Math.floor(Date.now() / DAY_MS) - length + 1;
  const trend = Array.from({ length }, (_, index) => {
    return { date: new Date((first + index) * DAY_MS).toISOString().slice(0, 10), added: 0, fixed: 0, open: 0 };
  });
  findingIds.forEach((id, index) => {
    const since = (days[index] as number) - first;
    const day = since >= 0 && trend[since];
    if (day && isOwn(catalog.groupOf(id))) day[isFix[index] ? "fixed" : "added"]++;
  });
  let open = catalog.groups.reduce(
    (sum, group) => sum + (isOwn(group) && group.status !== "fixed" ? group.size : 0),
    0,
  );
  for (const day of trend.toReversed()) {
    day.open = open;
    open = Math.max(0, open - day.added + day.fixed);
  }
  return trend;
}
