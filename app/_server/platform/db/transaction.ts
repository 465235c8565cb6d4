import type { Pool, PoolClient } from "pg";

/** Runs plain SQL in a transaction, for work that Prisma's schema does not describe. */
export async function inTransaction<T>(pool: Pool, work: (client: PoolClient) => Promise<T>): Promise<T> {
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    const result = await work(client);
    await client.query("COMMIT");
    client.release();
    return result;
  } catch (error) {
    // Dropping the connection rolls back, and works even if the connection is what failed.
    client.release(true);
    throw error;
  }
}
