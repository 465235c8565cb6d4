import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Pool, PoolClient } from "pg";
import { inTransaction } from "./transaction";

/** Any number would do, as long as every version of the board uses the same. It spells "race". */
const LOCK_KEY = 0x72616365;

export const migrationsFolder = (root: string): string => join(root, "prisma", "migrations");

/** Applies the migrations that the database lacks, all or none. Boards that start together take turns. */
export function migrate(pool: Pool, folder: string): Promise<void> {
  return inTransaction(pool, async (client) => {
    const applied = await lockMigrations(client);
    await applyMigrations(client, folder, await migrationsAfter(applied, folder, "the database"));
  });
}

/** Holds off other boards until the transaction ends. Returns the migrations that the database has. */
export async function lockMigrations(client: PoolClient): Promise<string[]> {
  await client.query("SELECT pg_advisory_xact_lock($1)", [LOCK_KEY]);
  await client.query(
    "CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())",
  );
  return appliedMigrations(client);
}

export async function appliedMigrations(client: PoolClient): Promise<string[]> {
  const { rows } = await client.query<{ name: string }>("SELECT name FROM migrations");
  return rows.map(({ name }) => name).sort();
}

/** The migrations that `holder` lacks. Throws if it has one that this release does not know. */
export async function migrationsAfter(applied: string[], folder: string, holder: string): Promise<string[]> {
  const known = (await readdir(folder)).filter((name) => name.endsWith(".sql")).sort();
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    throw new Error(`${holder} was written by a newer Raceboard (it has migration ${unknown}). Upgrade this one`);
  }
  return known.filter((name) => !applied.includes(name));
}

export async function applyMigrations(client: PoolClient, folder: string, names: string[]): Promise<void> {
  for (const name of names) {
    await client.query(await readFile(join(folder, name), "utf8")).catch((error: Error) => {
      throw new Error(`migration ${name} failed, and the database is unchanged: ${error.message}`, { cause: error });
    });
    await client.query("INSERT INTO migrations (name) VALUES ($1)", [name]);
  }
}
