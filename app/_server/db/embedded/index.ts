import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { Pool } from "pg";
import type { Database } from "../database";
import { SESSION } from "../session";
import { scheduleUpkeep } from "./upkeep";
import type { WorkerNews, WorkerRequest } from "./worker";
import { WorkerSocket } from "./worker-socket";

/** Opens the embedded database in `data`, which the caller has locked. */
export async function openEmbedded(root: string, data: string): Promise<Database> {
  const worker = new Worker(join(root, "dist", "board", "worker.js"), { workerData: join(data, "postgres") });
  const failure = failureOf(worker).then((cause) => new Error(`the embedded database in ${data} failed: ${cause}`));
  const ready = new Promise<null>((resolve) => worker.on("message", (news) => news === "ready" && resolve(null)));
  const startFailure = await Promise.race([ready, failure]);
  if (startFailure) throw startFailure;

  const pool = new Pool({
    stream: () => new WorkerSocket(worker),
    // PGlite is one session. The pool's queue keeps transactions out of each other's way.
    max: 1,
    idleTimeoutMillis: 0,
    // Named so that the user's PGUSER, PGDATABASE and PGSSLMODE are not consulted.
    user: "postgres",
    database: "postgres",
    ssl: false,
    ...SESSION,
  });
  const stopUpkeep = scheduleUpkeep(pool);
  return {
    pool,
    description: data,
    failure,
    async close() {
      stopUpkeep();
      await Promise.race([pool.end(), failure]);
      worker.postMessage("close" satisfies WorkerRequest);
      await failure;
    },
  };
}

/** Settles, with the cause, once the thread has ended. */
async function failureOf(worker: Worker): Promise<string> {
  let cause = "its thread ended";
  worker.on("message", (news: WorkerNews) => news !== "ready" && (cause = news.failure));
  await once(worker, "exit").catch((error: Error) => (cause = error.message));
  return cause;
}
