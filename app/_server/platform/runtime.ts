import type { Pool } from "pg";

/** What start-up hands to pages and routes. A higher layer adds its own settings by declaration. */
export interface Runtime {
  pool: Pool;
  /** The same for every board process on one database. */
  boardId: string;
  /** The folder that Raceboard is installed in. */
  root: string;
  /** The address that people use, when it is not the one that a request names. */
  publicUrl: string | null;
  /** Hashes of the bearer tokens that this process accepts. */
  tokenHashes: { local: string; admin: string | null };
  /** The metrics as text, and the hash of the token that may read them. */
  metrics: { read(): Promise<string>; tokenHash: string | null };
  /** Set once the board has been told to stop. */
  isStopping?: boolean;
  /** How many writes a minute one token or person may send. */
  writesAMinute?: number | null;
  singletons?: Map<string, unknown>;
}

// Next loads a module once for each bundle, so a module's own variable would not be shared.
const shared = globalThis as { raceboard?: Runtime };

export function setRuntime(runtime: Runtime): void {
  shared.raceboard = runtime;
}

export function getRuntime(): Runtime {
  if (!shared.raceboard) throw new Error("the board has no database: start it with `raceboard serve` or `npm run dev`");
  return shared.raceboard;
}

/** The one value of this name in the process, whichever bundle asks. Other boards know nothing of it. */
export function singleton<T>(name: string, create: () => T): T {
  const singletons = (getRuntime().singletons ??= new Map<string, unknown>());
  if (!singletons.has(name)) singletons.set(name, create());
  return singletons.get(name) as T;
}
