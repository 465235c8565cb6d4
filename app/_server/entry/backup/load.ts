import { escapeIdentifier, type Pool, type PoolClient } from "pg";
import { applyMigrations, lockMigrations, migrationsAfter } from "@/app/_server/platform/db/migrate";
import { inTransaction } from "@/app/_server/platform/db/transaction";
import { listColumns, listForeignKeys, listTables, prepareCopy, sqlNames } from "./schema";
import { DamagedBackup, type Entry, type Heading, type OpenBackup } from "./file";

/** What a board writes just by starting. A database with no more than that is as good as new. */
const WRITTEN_AT_START = ["migrations", "settings", "credentials"];

const USE_NEW = "Restore into a new database, or a new --data";

/**
 * Makes the tables that the backup's release had, fills them, and migrates them to this release. It is one
 * transaction, which commits only once the file's checksum has been seen. Returns the number of rows.
 */
export function load(pool: Pool, { header, entries }: OpenBackup, folder: string): Promise<number> {
  return inTransaction(pool, async (client) => {
    const later = await migrationsAfter(header.migrations, folder, "the backup");
    await prepareCopy(client);
    const applied = await lockMigrations(client);
    await requireEmpty(client, applied, header.migrations);
    const missing = header.migrations.filter((name) => !applied.includes(name));
    await applyMigrations(client, folder, missing);
    const rows = await fill(client, entries);
    for (const { name, value, isCalled } of header.sequences) {
      await client.query("SELECT setval($1::regclass, $2, $3)", [escapeIdentifier(name), value, isCalled]);
    }
    await applyMigrations(client, folder, later);
    await client.query(`ANALYZE ${sqlNames(await listTables(client))}`);
    return rows;
  });
}

async function requireEmpty(client: PoolClient, applied: string[], wanted: string[]): Promise<void> {
  for (const table of await listTables(client)) {
    if (WRITTEN_AT_START.includes(table) && (applied.length > 0 || table === "migrations")) continue;
    const { rowCount } = await client.query(`SELECT FROM ${escapeIdentifier(table)} LIMIT 1`);
    if (rowCount) throw new Error(`the database is not empty: its table ${table} has rows. ${USE_NEW}`);
  }
  if (applied.some((name) => !wanted.includes(name))) {
    throw new Error(`the database has the tables of a later release than the backup's. ${USE_NEW}`);
  }
  const { rowCount: boards } = await client.query(
    `SELECT FROM pg_stat_activity
     WHERE datname = current_database() AND application_name = 'raceboard' AND pid <> pg_backend_pid()`,
  );
  if (boards) throw new Error("a board is running on the database. Stop it first");
}

/** Rows come in any order and refer to each other, so foreign keys are checked after the last, and triggers rest. */
async function fill(client: PoolClient, entries: AsyncGenerator<Entry>): Promise<number> {
  const tables = await listTables(client);
  const keys = await listForeignKeys(client, tables);
  const triggers = (verb: string): string[] =>
    tables.map((table) => `ALTER TABLE ${escapeIdentifier(table)} ${verb} TRIGGER USER`);
  // Migrations may have put in rows of their own, which the backup has too.
  const before = [`TRUNCATE ${sqlNames(tables)}`, ...keys.map(({ drop }) => drop), ...triggers("DISABLE")];
  await client.query(before.join(";"));
  const rows = await insertAll(client, entries, tables);
  await client.query([...triggers("ENABLE"), ...keys.map(({ add }) => add)].join(";"));
  return rows;
}

/** Reads to the end even after a failure: if the file is damaged, that is the cause to tell. */
async function insertAll(client: PoolClient, entries: AsyncGenerator<Entry>, tables: string[]): Promise<number> {
  let statement: string | undefined;
  let rows = 0;
  let failure: Error | undefined;
  const insert = async (entry: Entry): Promise<void> => {
    if (!Array.isArray(entry)) return void (statement = await insertInto(client, entry, tables));
    if (!statement) throw new DamagedBackup("it has rows of no table");
    await client.query(statement, [`[${entry.join(",")}]`]);
    rows += entry.length;
  };
  for await (const entry of entries) {
    if (!failure) await insert(entry).catch((error: Error) => (failure = error));
  }
  if (failure) throw failure;
  return rows;
}

/** Names and types come from the database's catalog, so the file adds no SQL of its own. */
async function insertInto(client: PoolClient, { table, columns }: Heading, tables: string[]): Promise<string> {
  const known = tables.includes(table) ? await listColumns(client, table) : [];
  const values = columns.map((name, index) => {
    const column = known.find((it) => it.name === name);
    if (!column) throw new Error(`the backup has ${table}.${name}, which no migration makes. Create it here first`);
    return `(line ->> ${index})::${column.type}`;
  });
  return `INSERT INTO ${escapeIdentifier(table)} (${sqlNames(columns)}) OVERRIDING SYSTEM VALUE
    SELECT ${values.join(", ")} FROM jsonb_array_elements($1::jsonb) AS line`;
}
