import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { DurableFs, syncPath } from "./durable-fs";

/** The PostgreSQL inside the pinned PGlite. It cannot read another major version's files. */
const MAJOR_VERSION = "19";

const START_PARAMS = [
  // -F turns fsync off. The log's default method, fdatasync, does nothing under Emscripten.
  ...PGlite.defaultStartParams.filter((param) => param !== "-F"),
  ...["-c", "fsync=on", "-c", "wal_sync_method=fsync"],
];

/** Opens the database in `directory`, creating it first if need be. `onLog` gets PostgreSQL's own messages. */
export async function openPglite(directory: string, onLog: (line: string) => void): Promise<PGlite> {
  if (!existsSync(directory)) await create(directory);
  const version = readFileSync(join(directory, "PG_VERSION"), "utf8").trim();
  if (version !== MAJOR_VERSION) {
    throw new Error(`its files are of PostgreSQL ${version}, and this Raceboard embeds ${MAJOR_VERSION}`);
  }
  return PGlite.create({
    fs: new DurableFs(directory),
    startParams: START_PARAMS,
    onStderr(line) {
      onLog(line);
      return false;
    },
  });
}

/** Made under another name, so that a first start that is killed leaves nothing that passes for a database. */
async function create(directory: string): Promise<void> {
  const draft = `${directory}.new`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { mode: 0o700 });
  await (await PGlite.create(draft)).close();
  for (const name of readdirSync(draft, { recursive: true, encoding: "utf8" })) syncPath(join(draft, name));
  syncPath(draft);
  renameSync(draft, directory);
  syncPath(dirname(directory));
}
