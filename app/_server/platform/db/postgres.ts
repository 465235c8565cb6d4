import { Client, type ClientBase, Pool } from "pg";
import { log } from "../telemetry/log";
import type { Database } from "./database";
import { SESSION } from "./session";
import { limitSession, Watchdog } from "./watchdog";

const CONNECT_LIMIT_MS = 15_000;

/** Reports are stored compressed, and PostgreSQL's own method takes a quarter of an upload's time. */
const PREFER_LZ4 = `
  SELECT set_config(name, 'lz4', false) FROM pg_settings
  WHERE name = 'default_toast_compression' AND source = 'default' AND 'lz4' = ANY (enumvals)`;

/** Left alone, pg takes `sslmode=require` for `verify-full`, and refuses a server that psql accepts. */
export const asPsqlReads = (url: string): string => (/[?&]sslmode=/.test(url) ? `${url}&uselibpqcompat=true` : url);

/** Null for the embedded database. */
export const readDatabaseUrl = (): string | null => process.env.DATABASE_URL?.trim() || null;

/** Opens the PostgreSQL server that DATABASE_URL names. */
export async function openPostgres(url: string): Promise<Database> {
  const connectionString = asPsqlReads(url);
  const description = await probe(connectionString);
  const config = { connectionString, keepAlive: true, application_name: "raceboard" };
  const watchdog = new Watchdog(config);
  // The pool waits for the promise, though its types do not say so.
  const onConnect = (client: ClientBase): unknown => prepareSession(client);
  const pool = new Pool({ ...config, Client: watchdog.Client, onConnect });
  // The pool replaces a dropped connection, so a server that restarts is no reason for the board to end.
  pool.on("error", (err) => log.warn({ err }, `lost a connection to ${description}`));
  return { pool, description, failure: new Promise(() => {}), close: () => pool.end().finally(() => watchdog.stop()) };
}

async function prepareSession(client: ClientBase): Promise<void> {
  await SESSION.onConnect(client);
  await limitSession(client);
  await client.query(PREFER_LZ4);
}

/** Connects once, to fail at start with the cause. Returns the server's description. */
async function probe(connectionString: string): Promise<string> {
  const client = clientOf(connectionString);
  const description = `PostgreSQL at ${client.host}:${client.port}, database ${client.database}`;
  try {
    await client.connect();
    const { rows } = await client.query<{ server_encoding: string }>("SHOW server_encoding");
    const encoding = rows[0]?.server_encoding;
    if (encoding !== "UTF8") throw new Error(`its encoding is ${encoding}, and reports need UTF8`);
    return description;
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new Error(`cannot use ${description} (DATABASE_URL): ${message || code}`, { cause: error });
  } finally {
    await client.end();
  }
}

function clientOf(connectionString: string): Client {
  const hint = "DATABASE_URL must look like postgresql://user:password@host:5432/database";
  if (!/^postgres(ql)?:\/\//.test(connectionString)) throw new Error(hint);
  try {
    return new Client({ connectionString, connectionTimeoutMillis: CONNECT_LIMIT_MS });
  } catch (error) {
    throw new Error(`${hint}: ${(error as Error).message}`, { cause: error });
  }
}
