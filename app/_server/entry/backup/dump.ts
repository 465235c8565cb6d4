import type { Readable } from "node:stream";
import { escapeIdentifier, type Pool, type PoolClient } from "pg";
import { appliedMigrations } from "@/app/_server/platform/db/migrate";
import { inTransaction } from "@/app/_server/platform/db/transaction";
import { listColumns, listSequences, listTables, prepareCopy, sqlNames } from "./schema";
import { BATCH_BYTES, encodeBackup, type Entry, type Header } from "./file";

const MAX_ROWS_A_FETCH = 1000;

/** Hands `save` a backup of the database as it is at one moment. Boards on PostgreSQL go on writing meanwhile. */
export function dump(pool: Pool, save: (bytes: Readable) => Promise<void>): Promise<void> {
  return inTransaction(pool, async (client) => {
    const tables = await takeSnapshot(client);
    const header: Header = {
      createdAt: new Date().toISOString(),
      migrations: await appliedMigrations(client),
      sequences: await readSequences(client),
    };
    await save(encodeBackup(header, entriesOf(client, tables)));
  });
}

/** Returns the tables. They are locked before the snapshot is taken, or a migration could rewrite one under it. */
async function takeSnapshot(client: PoolClient): Promise<string[]> {
  const tables = await listTables(client);
  if (!tables.includes("migrations")) throw new Error("no board has used this database, so there is nothing to save");
  await client.query("COMMIT");
  await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY");
  await prepareCopy(client);
  await client.query(`LOCK TABLE ${sqlNames(tables)} IN ACCESS SHARE MODE`);
  return listTables(client);
}

/** Sequences know no snapshots. Read after one is taken, they are past every id in it. */
async function readSequences(client: PoolClient): Promise<Header["sequences"]> {
  const sequences: Header["sequences"] = [];
  for (const name of await listSequences(client)) {
    const { rows } = await client.query<{ value: string; isCalled: boolean }>(
      `SELECT last_value::text AS value, is_called AS "isCalled" FROM ${escapeIdentifier(name)}`,
    );
    sequences.push(...rows.map((row) => ({ name, ...row })));
  }
  return sequences;
}

async function* entriesOf(client: PoolClient, tables: string[]): AsyncGenerator<Entry> {
  for (const table of tables) {
    const columns = (await listColumns(client, table)).map(({ name }) => name);
    yield { table, columns };
    const values = columns.map((name) => `${escapeIdentifier(name)}::text`).join(", ");
    await client.query(`DECLARE backup NO SCROLL CURSOR FOR
      SELECT array_to_json(ARRAY[${values}])::text AS line FROM ONLY ${escapeIdentifier(table)}`);
    yield* fetchAll(client);
    await client.query("CLOSE backup");
  }
}

/** A row may be of bytes or of megabytes, so each fetch is sized by the one before. */
async function* fetchAll(client: PoolClient): AsyncGenerator<string[]> {
  for (let count = 4; ;) {
    const lines = (await client.query<{ line: string }>(`FETCH ${count} FROM backup`)).rows.map(({ line }) => line);
    if (lines.length === 0) return;
    yield lines;
    const size = lines.reduce((sum, { length }) => sum + length, 0);
    count = Math.min(Math.ceil((count * BATCH_BYTES) / size), count * 4, MAX_ROWS_A_FETCH);
  }
}
