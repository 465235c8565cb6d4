// No label holds a project, a path or anything else that a user chooses, so the number of series is bounded.
import { setTimeout as sleep } from "node:timers/promises";
import type { Pool } from "pg";
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import { droppedLogLines } from "./log";

const DURATION_BUCKETS = [0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60];
/** A scrape should not wait behind a large upload for the embedded database's one connection. */
const QUERY_LIMIT_MS = 2000;

export interface Metrics {
  requests: Histogram<"method" | "route" | "status">;
  inFlight: Gauge;
  pruned: Counter<"what">;
  /** All of them, in Prometheus's text format. */
  read: () => Promise<string>;
}

export function createMetrics(pool: Pool, deliveryStates: readonly string[]): Metrics {
  const registry = new Registry();
  const registers = [registry];
  addProcessMetrics(registry);
  const refresh = addDatabaseMetrics(registry, pool, deliveryStates);
  let refreshing: Promise<void> | undefined;
  return {
    requests: new Histogram({
      name: "raceboard_http_request_duration_seconds",
      help: "Requests, by how long they took.",
      labelNames: ["method", "route", "status"],
      buckets: DURATION_BUCKETS,
      registers,
    }),
    inFlight: new Gauge({ name: "raceboard_http_requests_in_flight", help: "Requests in progress.", registers }),
    pruned: new Counter({
      name: "raceboard_retention_dropped_total",
      help: "What retention has dropped.",
      labelNames: ["what"],
      registers,
    }),
    async read() {
      refreshing ??= refresh().finally(() => (refreshing = undefined));
      await Promise.race([refreshing, sleep(QUERY_LIMIT_MS, undefined, { ref: false })]);
      return registry.metrics();
    },
  };
}

function addProcessMetrics(registry: Registry): void {
  collectDefaultMetrics({ register: registry });
  // These are gauges, named as only counters may be.
  for (const name of ["handles", "requests", "resources"]) registry.removeSingleMetric(`nodejs_active_${name}_total`);
  new Counter({
    name: "raceboard_log_lines_dropped_total",
    help: "Lines of the log that were dropped because nothing read them.",
    registers: [registry],
    collect() {
      this.reset();
      this.inc(droppedLogLines());
    },
  });
}

/** Returns the way to ask the database for today's values. */
function addDatabaseMetrics(registry: Registry, pool: Pool, deliveryStates: readonly string[]): () => Promise<void> {
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
    new Gauge({ name: `raceboard_${name}`, help, labelNames, registers: [registry] });
  const up = gauge("database_up", "Whether the database answered when last asked.");
  const deliveries = gauge("deliveries", "Comments and webhook messages, over all boards.", ["state"]);
  new Gauge({
    name: "raceboard_database_connections",
    help: "This board's connections, and the queries that wait for one.",
    labelNames: ["state"],
    registers: [registry],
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
