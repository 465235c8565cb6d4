// The baseline of ingest: a database's rows, written to another by batched SQL and nothing else.
import type { Pool, QueryConfig } from "pg";

const ROWS_A_BATCH = 5000;

/** Every table but the list of migrations, each after those that it refers to. */
async function tablesOf(pool: Pool) {
  const { rows } = await pool.query<{ name: string; needs: string[] }>(`
    SELECT c.oid::regclass::text AS name, ARRAY(
      SELECT confrelid::regclass::text FROM pg_constraint WHERE conrelid = c.oid AND confrelid NOT IN (0, c.oid)) AS needs
    FROM pg_class c WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND relname <> 'migrations'`);
  const ordered = new Set<string>();
  const add = (name: string) => {
    rows.find((table) => table.name === name)?.needs.forEach(add);
    ordered.add(name);
  };
  for (const { name } of rows) add(name);
  return ordered;
}

/** The statements that write all rows again. Their values are already in PostgreSQL's own text form. */
export async function readAsInserts(pool: Pool) {
  const inserts: QueryConfig[] = [];
  for (const table of await tablesOf(pool)) {
    const { rows: columns } = await pool.query<{ name: string; type: string }>(
      `SELECT quote_ident(attname) AS name, format_type(atttypid, atttypmod) AS type FROM pg_attribute
       WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
      [table],
    );
    const list = (write: (column: (typeof columns)[0], index: number) => string) => columns.map(write).join(", ");
    // unnest would flatten an array of arrays, so those travel as text.
    const arrays = list(({ type }, index) => `$${index + 1}::${type.endsWith("[]") ? "text" : type}[]`);
    const text = `INSERT INTO ${table} (${list(({ name }) => name)})
      SELECT ${list(({ name, type }) => `${name}::${type}`)} FROM unnest(${arrays}) AS batch(${list(({ name }) => name)})`;
    const { rows: batches } = await pool.query({
      text: `SELECT ${list(({ name }) => `array_agg(${name}::text)::text`)}
        FROM (SELECT *, (row_number() OVER () - 1) / ${ROWS_A_BATCH} AS batch FROM ${table}) t GROUP BY batch ORDER BY batch`,
      rowMode: "array",
    });
    inserts.push(...batches.map((values) => ({ text, values })));
  }
  return inserts;
}

/** In one transaction, with the planner's settings that ingest has. Returns how many rows it wrote. */
export async function write(pool: Pool, inserts: QueryConfig[]) {
  const client = await pool.connect();
  await client.query("BEGIN; SET LOCAL enable_seqscan = off; SET LOCAL jit = off");
  let rows = 0;
  for (const insert of inserts) rows += (await client.query(insert)).rowCount ?? 0;
  await client.query("COMMIT");
  client.release();
  return rows;
}
