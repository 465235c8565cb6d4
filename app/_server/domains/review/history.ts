import type { EventType } from "@/core/schema/vocabulary";
import { getDb } from "@/app/_server/platform/db";
import type { EventDetail } from "./changes";

const EVENTS_SHOWN = 200;

export interface HistoryEvent {
  type: EventType;
  /** Null when runs caused it. */
  actor: string | null;
  at: Date;
  runId: string | null;
  actionId: string | null;
  detail: EventDetail;
}

/** What has happened to a finding, newest first. */
export async function listHistory(findingId: string): Promise<HistoryEvent[]> {
  const events = await getDb().findingEvent.findMany({
    where: { findingId: Number(findingId) },
    orderBy: { id: "desc" },
    take: EVENTS_SHOWN,
  });
  return events.map(({ type, actor, at, runId, actionId, detail }) => ({
    ...{ actor, at, actionId },
    type: type as EventType,
    runId: runId === null ? null : String(runId),
    detail: (detail ?? {}) as EventDetail,
  }));
}
