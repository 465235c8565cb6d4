import type { Pool } from "pg";

/** An open database of either sort. */
export interface Database {
  pool: Pool;
  /** Where it is, with no password. */
  description: string;
  /** Resolves if the database is gone for good, and the board with it. */
  failure: Promise<Error>;
  close(): Promise<void>;
}
