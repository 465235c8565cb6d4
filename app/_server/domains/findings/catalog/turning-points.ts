// A large project has too many events to count for each view of its trend. Events are only ever added, so each board
// reads every one once, and keeps it for as long as it keeps the project's catalog.
import { getDb } from "@/app/_server/platform/db";
import { singleton } from "@/app/_server/platform/runtime";
import { Turns } from "@/app/_server/platform/turns";
import { withCatalog } from ".";
import type { Catalog } from "./catalog";

const EVENTS_A_QUERY = 5000;

/** The times that findings were new, came back or were fixed. */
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
  /** Its own, so that lists do not wait for it. */
  turns: Turns;
}

interface Events {
  count: number;
  lastId: number | null;
  /** `Row[]` as JSON. */
  rows: string | null;
}

type Row = [findingId: number, day: number, isFix: boolean];

/** Holds every change that was committed before this call. */
export async function readTurningPoints(projectId: number): Promise<TurningPoints> {
  const catalog = await withCatalog(projectId, (current) => current);
  const copies = singleton("turning-points", () => new WeakMap<Catalog, Copy>());
  const copy = copies.get(catalog) ?? {
    catalog,
    findingIds: [],
    days: [],
    isFix: [],
    lastEventId: 0,
    turns: new Turns(1),
  };
  copies.set(catalog, copy);
  await copy.turns.take(() => catchUp(projectId, copy));
  return copy;
}

/** Whoever writes events holds their project's lock, so a project's ids are committed in rising order. */
async function catchUp(projectId: number, copy: Copy): Promise<void> {
  let events: Events;
  do {
    events = await readEvents(projectId, copy.lastEventId);
    for (const [findingId, day, isFix] of JSON.parse(events.rows ?? "[]") as Row[]) {
      copy.findingIds.push(findingId);
      copy.days.push(day);
      copy.isFix.push(isFix);
    }
    copy.lastEventId = events.lastId ?? copy.lastEventId;
  } while (events.count === EVENTS_A_QUERY);
}

async function readEvents(projectId: number, afterId: number): Promise<Events> {
  const [events] = await getDb().$queryRaw<[Events]>`
    SELECT count(*)::int AS count, max(id) AS "lastId",
      (json_agg(json_build_array(finding_id,
        floor(date_part('epoch', least((SELECT started_at FROM runs WHERE id = e.run_id), at, now())) / 86400),
        type = 'fixed')) FILTER (WHERE type IN ('new', 'regressed', 'reopened', 'fixed')))::text AS rows
    FROM (SELECT * FROM finding_events WHERE project_id = ${projectId} AND id > ${afterId}
      ORDER BY id LIMIT ${EVENTS_A_QUERY}) e`;
  return events;
}
