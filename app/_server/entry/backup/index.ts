// `raceboard backup` and `raceboard restore`, on the database that `raceboard serve` would use.
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { BoardModule, DatabasePlace } from "@/core/schema/board-server";
import type { Database } from "@/app/_server/platform/db/database";
import { openEmbedded } from "@/app/_server/platform/db/embedded";
import { isLocked, lockDirectory } from "@/app/_server/platform/db/embedded/lock";
import { migrationsFolder } from "@/app/_server/platform/db/migrate";
import { openPostgres, readDatabaseUrl } from "@/app/_server/platform/db/postgres";
import { dump } from "./dump";
import { decodeBackup } from "./file";
import { askForBackup } from "./handover";
import { load } from "./load";

export const backUp: BoardModule["backUp"] = async (place, save) => {
  const { data } = place;
  if (!readDatabaseUrl()) {
    if (!existsSync(join(data, "postgres"))) {
      throw new Error(`there is no database in ${data}. Name one with --data or DATABASE_URL`);
    }
    if (isLocked(data)) {
      await save(await askForBackup(data));
      return data;
    }
  }
  return withDatabase(place, async ({ pool, description }) => {
    await dump(pool, save);
    return description;
  });
};

export const restore: BoardModule["restore"] = async (place, bytes) => {
  const backup = await decodeBackup(bytes);
  return withDatabase(place, async ({ pool, description }) => {
    const rows = await load(pool, backup, migrationsFolder(place.root));
    return { database: description, rows, createdAt: backup.header.createdAt };
  });
};

async function withDatabase<T>({ root, data }: DatabasePlace, work: (database: Database) => Promise<T>): Promise<T> {
  const url = readDatabaseUrl();
  const unlock = url ? null : lockOwnDirectory(data);
  try {
    const database = await (url ? openPostgres(url) : openEmbedded(root, data));
    try {
      const failure = database.failure.then((error) => Promise.reject(error));
      return await Promise.race([work(database), failure]);
    } finally {
      await database.close();
    }
  } finally {
    unlock?.();
  }
}

/** Opening a database writes to it, and root's files among a user's would keep that user's board from starting. */
function lockOwnDirectory(data: string): () => void {
  const owner = statSync(join(data, "postgres"), { throwIfNoEntry: false })?.uid;
  if (owner !== undefined && owner !== process.getuid?.()) {
    throw new Error(`the database in ${data} belongs to user ${owner}. Run this as that user`);
  }
  return lockDirectory(data);
}
