// A connection can go silent without closing: a host loses power, a network parts, a process freezes. No time limit on
// queries can tell that from a long import or the queue behind one, so when a query is slow we ask the server.
import { setTimeout as sleep } from "node:timers/promises";
import { Client, type ClientBase, type ClientConfig, DatabaseError } from "pg";
import { log } from "../telemetry/log";

// Seconds are counted one by one, so that a board that was itself too busy to listen blames nobody.
const SECOND_MS = 1000;
const SLOW_SECONDS = 5;
const ANSWER_SECONDS = 10;

/**
 * Makes the server end the session of a dead board, and with it the locks: in 25 s if the host is gone, else after a
 * minute. What an administrator has set stands, but for commits that would be acknowledged before they are on disk.
 */
const LIMITS = `
  SELECT set_config(name, wanted, false)
  FROM pg_settings JOIN (VALUES
    ('idle_in_transaction_session_timeout', '60s'), ('synchronous_commit', 'on'),
    ('tcp_keepalives_idle', '10'), ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '3')
  ) AS limits (name, wanted) USING (name)
  WHERE source = 'default' OR setting = 'off'`;

/**
 * Ends sessions that wait for a board in vain. The limit on idling misses one that is halfway through a message, so
 * that is ended here, if it is ours ($1) or in another's way. One that idles while we wait for it lost a message.
 */
const END_ABANDONED = `
  SELECT pg_terminate_backend(pid) FROM pg_stat_activity
  WHERE usename = current_user AND datname = current_database() AND wait_event IN ('ClientRead', 'ClientWrite')
    AND CASE
      WHEN pid = ANY ($1::int[]) AND state LIKE 'idle%' THEN state_change < now() - interval '${SLOW_SECONDS} s'
      WHEN pid = ANY ($1::int[]) OR application_name = current_setting('application_name')
        AND pid IN (SELECT unnest(pg_blocking_pids(waiter)) FROM unnest($1::int[]) AS waiter)
      THEN state_change < now() - nullif(current_setting('idle_in_transaction_session_timeout')::interval, '0')
    END`;

const SESSIONS = "SELECT pg_backend_pid() AS own, array_agg(pid) AS pids FROM pg_stat_activity";

export async function limitSession(client: ClientBase): Promise<void> {
  await client.query(LIMITS);
}

class Connection extends Client {
  /** The session's number, once it has one. Behind a pooler it is made up. */
  declare readonly processID: number | null;
  /** Set while no answer is awaited. */
  declare readonly readyForQuery: boolean | undefined;
  silentSeconds = 0;
  private isQuiet = false;

  constructor(config?: ClientConfig) {
    super(config);
    // Whoever uses it hears of a loss from the next query. With no listener it would be an uncaught error.
    this.on("error", () => {});
    this.connection.on("message", () => {
      this.silentSeconds = 0;
      this.isQuiet = false;
    });
  }

  /**
   * Called every second. The limit on idling is for a dead board, so one that computes in the middle of a transaction
   * shows that it lives. A statement that is only a comment takes no snapshot and no lock.
   */
  beat(): void {
    if (this.isQuiet && this.readyForQuery && this.getTransactionStatus() === "T") {
      this.query("-- the board is still at work on this transaction").catch(() => {});
    }
    this.isQuiet = true;
  }

  drop(why: string): void {
    this.connection.stream.destroy(Object.assign(new Error(why), { code: "ETIMEDOUT" }));
  }
}

/** Turns every wait for a server that will never answer into an error, and keeps open transactions alive. */
export class Watchdog {
  private readonly connections = new Set<Connection>();
  private readonly stopping = new AbortController();
  private isSilent = false;
  /** For the pool to make its connections with. */
  readonly Client: new () => Client;

  constructor(private readonly config: ClientConfig) {
    const adopt = (connection: Connection): void => this.adopt(connection);
    this.Client = class extends Connection {
      constructor(options?: ClientConfig) {
        super(options);
        adopt(this);
      }
    };
    // They end only by being stopped. They run apart, so that a slow check holds up no beat.
    this.watch().catch(() => {});
    this.keepAlive().catch(() => {});
  }

  stop(): void {
    this.stopping.abort();
  }

  private adopt(connection: Connection): void {
    this.connections.add(connection);
    connection.once("end", () => this.connections.delete(connection));
    // Or each request in the pool's queue would have to find that out for itself.
    if (this.isSilent) process.nextTick(() => connection.drop("the database does not answer"));
  }

  private second(): Promise<void> {
    return sleep(SECOND_MS, undefined, { signal: this.stopping.signal, ref: false });
  }

  private async keepAlive(): Promise<never> {
    for (;;) {
      await this.second();
      for (const connection of this.connections) connection.beat();
    }
  }

  private async watch(): Promise<never> {
    for (;;) {
      await this.second();
      const waiting = [...this.connections].filter(({ readyForQuery }) => !readyForQuery);
      const slow = waiting.filter((connection) => ++connection.silentSeconds >= SLOW_SECONDS);
      if (slow.length > 0 || this.isSilent) await this.check(slow);
    }
  }

  private async check(slow: Connection[]): Promise<void> {
    const probe = new Connection(this.config);
    void this.limit(probe);
    try {
      const lost = await findLost(probe, slow);
      this.isSilent = false;
      for (const connection of lost) connection.drop("the database has lost this connection");
    } catch (error) {
      if (this.stopping.signal.aborted) return;
      // A server that turns us away, as for too many connections, is at least there.
      const isSilent = !(error instanceof DatabaseError);
      if (isSilent && !this.isSilent) log.warn({ err: error }, "the database does not answer");
      this.isSilent = isSilent;
      if (isSilent) for (const connection of this.connections) connection.drop("the database does not answer");
    } finally {
      void probe.end();
    }
  }

  private async limit(probe: Connection): Promise<void> {
    for (let seconds = 0; seconds < ANSWER_SECONDS && !probe.connection.stream.destroyed; seconds++) {
      await this.second().catch(() => {});
    }
    probe.drop(`no answer within ${ANSWER_SECONDS} s`);
  }
}

/** Those of `slow` that are still waiting, though the server has no session for them. */
async function findLost(probe: Connection, slow: Connection[]): Promise<Connection[]> {
  const stillSlow = (): Connection[] => slow.filter(({ silentSeconds }) => silentSeconds >= SLOW_SECONDS);
  await probe.connect();
  const [sessions] = (await probe.query<{ own: number; pids: number[] }>(SESSIONS)).rows;
  if (sessions?.own !== probe.processID) return [];
  await limitSession(probe);
  await probe.query(END_ABANDONED, [stillSlow().flatMap(({ processID }) => processID ?? [])]);
  return stillSlow().filter(({ processID }) => processID === null || !sessions.pids.includes(processID));
}
