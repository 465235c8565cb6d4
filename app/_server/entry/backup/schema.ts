// What the database holds, as its own catalog tells it, so that a new table is backed up with no change here.
import { escapeIdentifier, type PoolClient } from "pg";

export interface Column {
  name: string;
  /** As SQL writes it. */
  type: string;
}

/** Not those of an extension, such as a monitoring tool may have installed. */
async function listRelations(client: PoolClient, kind: "r" | "S"): Promise<string[]> {
  const { rows } = await client.query<{ name: string }>(
    `SELECT relname AS name FROM pg_class c
     WHERE relkind = $1 AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
       AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
     ORDER BY relname`,
    [kind],
  );
  return rows.map(({ name }) => name);
}

export const listTables = (client: PoolClient): Promise<string[]> => listRelations(client, "r");
export const listSequences = (client: PoolClient): Promise<string[]> => listRelations(client, "S");

export const sqlNames = (names: string[]): string => names.map(escapeIdentifier).join(", ");

/** Those that take a value: not the ones that the database computes. */
export async function listColumns(client: PoolClient, table: string): Promise<Column[]> {
  const { rows } = await client.query<Column>(
    `SELECT attname AS name, format_type(atttypid, atttypmod) AS type FROM pg_attribute
     WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum`,
    [escapeIdentifier(table)],
  );
  return rows;
}

/** The statements that take the foreign keys of `tables` away, and that put them back. */
export async function listForeignKeys(client: PoolClient, tables: string[]): Promise<{ drop: string; add: string }[]> {
  const { rows } = await client.query<{ drop: string; add: string }>(
    `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop,
       format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS add
     FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY($1::text[]::regclass[]) ORDER BY oid`,
    [tables.map(escapeIdentifier)],
  );
  return rows;
}

/** A server's own settings must neither round what is copied, nor end a transaction that takes its time. */
export async function prepareCopy(client: PoolClient): Promise<void> {
  await client.query(`SET LOCAL extra_float_digits = 3; SET LOCAL IntervalStyle = 'postgres';
    SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`);
}
