// PGlite is one session, so a transaction would keep every page waiting until it ends. Here reads take turns with its
// statements instead, and see what a second connection would: nothing of it until it commits.
import { setTimeout as sleep } from "node:timers/promises";
import type { Pool, PoolClient, QueryConfig, QueryResult } from "pg";
import { KEEP_SNAPSHOT, PREPARE_SESSION, readAsBefore, type Run } from "./as-before";

/** A page asks one thing after another. The transaction waits this long for the next question. */
const FOLLOW_UP_MS = 10;
/** The transaction gives way for as long as it has run itself, and for at most this at a stretch. */
const MOST_OWED_MS = 500;
/** For a transaction to get from its BEGIN to its first statement, a millisecond each. */
const MOST_TRIES = 100;

const READS = /^[\s(]*(SELECT|WITH)\b/i;
const BEGINS = /^\s*(BEGIN|START TRANSACTION)\b[^;]*;?\s*$/i;
/** The isolation level can be set only before the first snapshot. */
const SETS = /^\s*SET\b/i;

type Callback = (error: unknown, result?: QueryResult) => void;
type Query = (query: string | QueryConfig, values?: unknown[] | Callback, done?: Callback) => Promise<unknown>;

const configOf = (query: string | QueryConfig, values: unknown): QueryConfig => ({
  ...(typeof query === "string" ? { text: query } : query),
  ...(Array.isArray(values) && { values }),
});

class Session {
  #queue: Promise<unknown>;
  /** `due` from a transaction's BEGIN to its first statement. */
  #snapshot: "none" | "due" | "kept" = "none";
  #canShare = false;
  #readers = 0;
  #readAt = -Infinity;
  #owedMs = 0;

  constructor(
    private readonly client: PoolClient,
    private readonly run: Run,
  ) {
    // Without the function, as on a full disk, no snapshot is kept and reads wait in line.
    this.#queue = run({ text: PREPARE_SESSION }).then(
      () => (this.#canShare = true),
      () => {},
    );
  }

  /** A statement of whoever has the connection from the pool. */
  async own(query: QueryConfig): Promise<QueryResult> {
    if (this.#snapshot === "kept") await this.#giveWay();
    return this.#inTurn(async () => {
      if (this.#snapshot === "due" && !SETS.test(query.text)) {
        this.#snapshot = "none";
        await this.run({ text: KEEP_SNAPSHOT });
        this.#snapshot = "kept";
      }
      const startedAt = performance.now();
      const result = await this.run(query);
      this.#owedMs = Math.min(MOST_OWED_MS, this.#owedMs + performance.now() - startedAt);
      if (this.client.getTransactionStatus() === "I") this.#snapshot = "none";
      else if (this.#canShare && BEGINS.test(query.text)) this.#snapshot = "due";
      return result;
    });
  }

  /** Anybody else's read. Null if it has to wait for the connection after all, where it also meets its error. */
  async beside(query: QueryConfig): Promise<QueryResult | null> {
    this.#readers++;
    try {
      for (let tries = 0; tries < MOST_TRIES; tries++) {
        const answer = await this.#inTurn(() => this.#read(query)).catch(() => null);
        if (answer !== "soon") return answer;
        await sleep(1);
      }
      return null;
    } finally {
      this.#readers--;
      this.#readAt = performance.now();
    }
  }

  async #read(query: QueryConfig): Promise<QueryResult | "soon" | null> {
    const status = this.client.getTransactionStatus();
    if (status === "I") return this.run(query);
    if (status !== "T" || this.#snapshot === "none") return null;
    return this.#snapshot === "due" ? "soon" : readAsBefore(this.run, query);
  }

  async #giveWay(): Promise<void> {
    while (this.#owedMs > 0 && (this.#readers > 0 || performance.now() - this.#readAt < FOLLOW_UP_MS)) {
      const startedAt = performance.now();
      await sleep(2);
      this.#owedMs -= performance.now() - startedAt;
    }
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }
}

/** For a pool of one connection that has not connected yet. */
export function letReadersIn(pool: Pool): void {
  let current: { client: PoolClient; session: Session } | undefined;
  const forget = (client: PoolClient): void => {
    if (client === current?.client) current = undefined;
  };
  pool.on("connect", (client) => {
    current = { client, session: takeOver(client) };
    // The database has ended, as on a full disk. Reads must ask the pool again, or they would never reconnect.
    client.on("error", () => forget(client));
  });
  pool.on("release", (dropped, client) => dropped && forget(client));
  const inLine = pool.query.bind(pool) as Query;
  const query: Query = async (given, values, done) => {
    const config = configOf(given, values);
    const mayPass = pool.idleCount === 0 && !done && typeof values !== "function" && READS.test(config.text);
    return (mayPass && (await current?.session.beside(config))) || inLine(given, values, done);
  };
  Object.assign(pool, { query });
}

/** Routes a client's queries through a session. The pool itself queries with a callback. */
function takeOver(client: PoolClient): Session {
  const session = new Session(client, client.query.bind(client));
  const query: Query = (given, values, done = typeof values === "function" ? values : undefined) => {
    const result = session.own(configOf(given, values));
    return done ? result.then((value) => done(undefined, value), done) : result;
  };
  Object.assign(client, { query });
  return session;
}
