// No label holds a project, a path or anything else that a user chooses, so the number of series is bounded.
import type { Pool } from "pg";
import { collectDefaultMetrics, Counter, Gauge, register } from "prom-client";
import { within } from "../pace";
import { droppedLogLines } from "./log";

/** A scrape should not wait behind a large upload for the embedded database's one connection. */
const QUERY_LIMIT_MS = 2000;

/** Returns the way to read all metrics, those that other modules declare too, in Prometheus's text format. */
export function startMetrics(pool: Pool, deliveryStates: readonly string[]): () => Promise<string> {
  addProcessMetrics();
  const refresh = addDatabaseMetrics(pool, deliveryStates);
  let refreshing: Promise<void> | undefined;
  return async () => {
    refreshing ??= refresh().finally(() => (refreshing = undefined));
    await within(QUERY_LIMIT_MS, refreshing);
    return register.metrics();
  };
}

function addProcessMetrics(): void {
  collectDefaultMetrics();
  // These are gauges, named as only counters may be.
  for (const name of ["handles", "requests", "resources"]) register.removeSingleMetric(`nodejs_active_${name}_total`);
  new Counter({
    name: "raceboard_log_lines_dropped_total",
    help: "Lines of the log that were dropped because nothing read them.",
    collect() {
      this.reset();
      this.inc(droppedLogLines());
    },
  });
}

/** Returns the way to ask the database for today's values. */
function addDatabaseMetrics(pool: Pool, deliveryStates: readonly string[]): () => Promise<void> {
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
    new Gauge({ name: `raceboard_${name}`, help, labelNames });
  const up = gauge("database_up", "Whether the database answered when last asked.");
  const deliveries = gauge("deliveries", "Comments and webhook messages, over all boards.", ["state"]);
  new Gauge({
    name: "raceboard_database_connections",
    help: "This board's connections, and the queries that wait for one.",
    labelNames: ["state"],
    collect() {
      this.set({ state: "idle" }, pool.idleCount);
      this.set({ state: "busy" }, pool.totalCount - pool.idleCount);
      this.set({ state: "waiting" }, pool.waitingCount);
    },
  });
  // The board has just started on it.
  up.set(1);
  return async () => {
    const counts = await pool
      .query<{ state: string; count: number }>("SELECT state, count(*)::int FROM deliveries GROUP BY state")
      .catch(() => null);
    up.set(counts ? 1 : 0);
    if (!counts) return;
    for (const state of deliveryStates) {
      deliveries.set({ state }, counts.rows.find((row) => row.state === state)?.count ?? 0);
    }
  };
}
