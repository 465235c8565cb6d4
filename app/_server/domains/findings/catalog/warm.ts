import { once } from "node:events";
import { getDb } from "@/app/_server/platform/db";
import { readTurningPoints } from "./turning-points";

export const WARM_EVERY_MS = 60 * 60_000;
/** A smaller catalog is read in the time of one page. */
const LEAST_FINDINGS = 5000;
const MOST_PROJECTS = 3;

/** Reads the catalogs and trends of the large projects that were written last, so that nobody has to wait for that. */
export async function warmCatalogs(stop: AbortSignal): Promise<void> {
  const projects = await getDb().$queryRaw<{ id: number }[]>`
    SELECT project_id AS id FROM findings GROUP BY 1 HAVING count(*) >= ${LEAST_FINDINGS}
    ORDER BY max(stamp) DESC LIMIT ${MOST_PROJECTS}`;
  for (const { id } of projects) {
    if (stop.aborted) return;
    const read = new AbortController();
    const stopped = once(stop, "abort", { signal: read.signal });
    await Promise.race([readTurningPoints(id), stopped]).finally(() => read.abort());
  }
}
