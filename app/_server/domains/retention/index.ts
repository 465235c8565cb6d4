// Retention drops text that tools and programs printed, and messages that were sent. Each report stays, as read, with
// its stacks, count and source lines, and so does all that people and runs have decided.
import { setTimeout as sleep } from "node:timers/promises";
import { Counter } from "prom-client";
import { getDb, type Transaction } from "@/app/_server/platform/db";
import { log } from "@/app/_server/platform/telemetry/log";
import { pruneRuns } from "./runs";

export const RETENTION_EVERY_MS = 3_600_000;

const DAY_MS = 24 * 3_600_000;
/** It spells "keep". */
const LOCK_KEY = 0x6b656570;
const DELIVERIES_A_BATCH = 1000;
/** Between batches, uploads and pages have the database to themselves. */
const PAUSE_MS = 50;

const counter = new Counter({
  name: "raceboard_retention_dropped_total",
  help: "What retention has dropped.",
  labelNames: ["what"],
});

/** What one batch dropped, or null if there was nothing left to look at. */
export type Dropped = Partial<Record<"reports" | "outputs" | "deliveries", number>> | null;

/** Works through what is older than `days`, a batch a transaction. Ends early if another board is at it. */
export async function applyRetention(days: number, stop: AbortSignal): Promise<void> {
  const cutoff = new Date(Date.now() - days * DAY_MS);
  const totals: Record<string, number> = {};
  while (!stop.aborted) {
    const dropped = await getDb().$transaction((tx) => pruneBatch(tx, cutoff));
    if (!dropped) break;
    for (const [what, count] of Object.entries(dropped)) {
      counter.inc({ what }, count);
      totals[what] = (totals[what] ?? 0) + count;
    }
    await sleep(PAUSE_MS);
  }
  if (Object.values(totals).some(Boolean)) log.info({ days, ...totals }, "retention dropped old text");
}

async function pruneBatch(tx: Transaction, cutoff: Date): Promise<Dropped> {
  const [{ isOurs }] = await tx.$queryRaw<[{ isOurs: boolean }]>`
    SELECT pg_try_advisory_xact_lock(${LOCK_KEY}::bigint) AS "isOurs"`;
  return isOurs ? ((await pruneRuns(tx, cutoff)) ?? pruneDeliveries(tx, cutoff)) : null;
}

/** A pull request's row is how its comment is kept up to date, so it stays unless the request was found closed. */
async function pruneDeliveries(tx: Transaction, cutoff: Date): Promise<Dropped> {
  const deliveries = await tx.$executeRaw`
    DELETE FROM deliveries WHERE id IN (
      SELECT id FROM deliveries
      WHERE updated_at < ${cutoff} AND (state = 'skipped' OR kind = 'webhook' AND state <> 'pending')
      LIMIT ${DELIVERIES_A_BATCH} FOR UPDATE SKIP LOCKED)`;
  return deliveries > 0 ? { deliveries } : null;
}
