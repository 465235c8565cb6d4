import { Pool } from "pg";
import type { Database } from "../database";
import { SESSION } from "../session";
import { DatabaseThread } from "./thread";
import { keepUp } from "./upkeep";

/** Opens the embedded database in `data`, which the caller has locked. */
export async function openEmbedded(root: string, data: string): Promise<Database> {
  const thread = new DatabaseThread(root, data);
  const startFailure = await thread.start();
  if (startFailure) throw startFailure;
  const failure = thread.keepRunning();

  const pool = new Pool({
    stream: () => thread.connect(),
    // PGlite is one session. The pool's queue keeps transactions out of each other's way.
    max: 1,
    idleTimeoutMillis: 0,
    // Named so that the user's PGUSER, PGDATABASE and PGSSLMODE are not consulted.
    user: "postgres",
    database: "postgres",
    ssl: false,
    ...SESSION,
  });
  // The thread tells of its own end, and each query that it cuts off fails with the cause.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  const closing = new AbortController();
  void keepUp(pool, closing.signal);
  return {
    pool,
    description: data,
    failure,
    async close() {
      closing.abort();
      await Promise.race([pool.end(), failure]);
      await thread.close();
    },
  };
}
