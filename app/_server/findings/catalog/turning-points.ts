// A large project has too many events to count for each view of its trend. Events are only ever added, so each board
// reads every one once, and keeps it for as long as it keeps the project's catalog.
import { getDb } from "../../db";
import { singleton } from "../../runtime";
import { withCatalog } from ".";
import type { Catalog } from "./catalog";

const EVENTS_A_QUERY = 5000;

/** The times that findings were new, came back or were fixed, in the order of their events. */
export interface TurningPoints {
  /** What those findings are like now. */
  catalog: Catalog;
  findingIds: number[];
  /** In UTC, since 1970. */
  days: number[];
  isFix: boolean[];
}

interface Copy extends TurningPoints {
  lastEventId: number;
}

type Row = [eventId: number, findingId: number, day: number, isFix: boolean];

/** Holds every change that was committed before this call. */
export async function readTurningPoints(projectId: number): Promise<TurningPoints> {
  const catalog = await withCatalog(projectId, (current) => current);
  const copies = singleton("turning-points", () => new WeakMap<Catalog, Copy>());
  const copy = copies.get(catalog) ?? { catalog, findingIds: [], days: [], isFix: [], lastEventId: 0 };
  copies.set(catalog, copy);
  for (;;) {
    const rows = await readAfter(projectId, copy.lastEventId);
    for (const [eventId, findingId, day, isFix] of rows) {
      // Another request may have read it meanwhile.
      if (eventId <= copy.lastEventId) continue;
      copy.lastEventId = eventId;
      copy.findingIds.push(findingId);
      copy.days.push(day);
      copy.isFix.push(isFix);
    }
    if (rows.length < EVENTS_A_QUERY) return copy;
  }
}

/** Whoever writes events holds their project's lock, so a project's ids are committed in rising order. */
async function readAfter(projectId: number, eventId: number): Promise<Row[]> {
  const [{ rows }] = await getDb().$queryRaw<[{ rows: string | null }]>`
    SELECT json_agg(json_build_array(id, finding_id, day, type = 'fixed') ORDER BY id)::text AS rows FROM (
      SELECT id, finding_id, type,
        floor(date_part('epoch', least((SELECT started_at FROM runs WHERE id = run_id), at, now())) / 86400) AS day
      FROM finding_events
      WHERE project_id = ${projectId} AND id > ${eventId} AND type IN ('new', 'regressed', 'reopened', 'fixed')
      ORDER BY id LIMIT ${EVENTS_A_QUERY}) e`;
  return JSON.parse(rows ?? "[]") as Row[];
}
