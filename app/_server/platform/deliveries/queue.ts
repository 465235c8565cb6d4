// The queue is a table, written in the transaction of whatever calls for a delivery: neither is stored without the other.
import { clip } from "@/core/base/words";
import { type Delivery, getDb, type Project, type Transaction } from "../db";
import { storableText } from "../db/storable";
import type { Retry } from "./failure";
import type { Line } from "./line";

export const DELIVERY_KINDS = ["pull-request", "commit-status", "webhook"] as const;
export type DeliveryKind = (typeof DELIVERY_KINDS)[number];

export const DELIVERY_STATES = ["pending", "delivered", "skipped", "failed"] as const;
export type DeliveryState = (typeof DELIVERY_STATES)[number];

const MAX_DETAIL = 500;

/** What a sender is given. */
export interface Attempt {
  delivery: Delivery;
  project: Project;
  line: Line;
  /** The board's address, for links. */
  origin: string;
}

/** How an attempt ended that did not fail. */
export interface Sent {
  state: "delivered" | "skipped";
  detail?: string;
  url?: string;
  memo?: string;
}

interface Wanted {
  projectId: number;
  kind: DeliveryKind;
  key: string;
  channel: string;
  payload: object;
}

/** Asks for a delivery. Requests with one key are met by one attempt that starts after the last of them. */
export async function enqueue(tx: Transaction, { projectId, kind, key, channel, payload }: Wanted): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO deliveries AS old (project_id, kind, key, lane, payload, state)
    VALUES (${projectId}, ${kind}, ${key}, ${channel}, ${JSON.stringify(payload)}::json, 'pending')
    ON CONFLICT (project_id, kind, key) DO UPDATE SET
      lane = excluded.lane, payload = excluded.payload, state = 'pending', version = old.version + 1,
      failures = CASE old.state WHEN 'pending' THEN old.failures ELSE 0 END, due_at = now(), updated_at = now()`;
}

/** Makes deliveries due now, with a fresh count of attempts. A channel's pause still holds. */
export async function requeue(tx: Transaction, ids: number[]): Promise<void> {
  await tx.$executeRaw`
    UPDATE deliveries SET state = 'pending', version = version + 1, failures = 0, detail = NULL, memo = NULL,
      due_at = now(), updated_at = now()
    WHERE id = ANY(${ids}::int[])`;
}

/** The channels that are free and have something due. */
export async function readyChannels(): Promise<string[]> {
  const rows = await getDb().$queryRaw<{ channel: string }[]>`
    SELECT DISTINCT lane AS channel FROM deliveries WHERE state = 'pending' AND due_at <= now()
      AND NOT EXISTS (SELECT FROM lanes WHERE name = lane AND busy_until > now())`;
  return rows.map(({ channel }) => channel);
}

/** For the channel's holder. The delivery stays pending until it is settled, so a board that dies loses nothing. */
export async function nextDue(channel: string): Promise<(Delivery & { project: Project }) | null> {
  const db = getDb();
  const [due] = await db.$queryRaw<{ id: number }[]>`
    SELECT id FROM deliveries WHERE state = 'pending' AND due_at <= now() AND lane = ${channel} ORDER BY due_at, id LIMIT 1`;
  const delivery = due && (await db.delivery.findUnique({ where: due, include: { project: true } }));
  // The memo tells what the server holds, which is unknown from here until the attempt ends well.
  if (delivery?.memo) await db.delivery.updateMany({ where: due, data: { memo: null } });
  return delivery ?? null;
}

export async function settleSent({ id, version }: Delivery, { state, detail, url, memo }: Sent): Promise<void> {
  await getDb().$executeRaw`
    UPDATE deliveries SET state = CASE version WHEN ${version} THEN ${state} ELSE state END, failures = 0,
      detail = ${detail ?? null}, url = coalesce(${url ?? null}, url), memo = ${memo ?? null}, updated_at = now()
    WHERE id = ${id}`;
}

export async function settleFailed({ id, version }: Delivery, cause: string, retry: Retry): Promise<void> {
  await getDb().$executeRaw`
    UPDATE deliveries SET state = CASE WHEN version = ${version} AND ${retry.givesUp} THEN 'failed' ELSE state END,
      failures = failures + 1, detail = ${storableText(clip(cause, MAX_DETAIL))}, updated_at = now(),
      due_at = CASE version WHEN ${version} THEN now() + ${retry.waitMs}::float8 * interval '1 millisecond' ELSE due_at END
    WHERE id = ${id}`;
}
