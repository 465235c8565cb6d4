import { setTimeout as sleep } from "node:timers/promises";
import type { Pool } from "pg";
import { log } from "../../telemetry/log";

const CHECK_EVERY_MS = 10_000;
/** Two segments of the write-ahead log: little to replay after a crash, and rarely reached by small uploads. */
const WRITTEN_BYTES_LIMIT = 32 * 2 ** 20;

/**
 * Does the work of PostgreSQL's background processes, which PGlite lacks. Without it dead rows stay, the planner has
 * no statistics, and the log grows for ever.
 */
export async function keepUp(pool: Pool, stop: AbortSignal): Promise<void> {
  let tidiedAt = -Infinity;
  while (await sleep(CHECK_EVERY_MS, true, { signal: stop }).catch(() => false)) {
    try {
      if ((await logPosition(pool)) - tidiedAt < WRITTEN_BYTES_LIMIT) continue;
      await tidy(pool);
      tidiedAt = await logPosition(pool);
    } catch (err) {
      if (!stop.aborted) log.error({ err }, "could not vacuum the embedded database");
    }
  }
}

async function logPosition(pool: Pool): Promise<number> {
  const { rows } = await pool.query<{ bytes: number }>("SELECT (pg_current_wal_lsn() - '0/0')::float8 AS bytes");
  return rows[0]?.bytes ?? 0;
}

/**
 * One table at a time, so that requests get the connection in between. A large table would hold it for seconds, so as
 * under autovacuum it waits until a fifth of it is new or dead. A crash loses those counts, but not its growth.
 */
export async function tidy(pool: Pool): Promise<void> {
  const { rows } = await pool.query<{ name: string }>(`
    SELECT quote_ident(c.relname) AS name FROM pg_class c JOIN pg_stat_user_tables s ON s.relid = c.oid
    WHERE s.schemaname = current_schema() AND (s.n_dead_tup > c.reltuples / 5 AND s.n_dead_tup > 0
      OR pg_relation_size(c.oid) > 1.2 * c.relpages * current_setting('block_size')::int)`);
  // A tenth of the usual sample, which PGlite would take ten times as long to read.
  await pool.query("SET default_statistics_target = 10");
  for (const { name } of rows) await pool.query(`VACUUM (ANALYZE) ${name}`);
  await pool.query("CHECKPOINT");
}
