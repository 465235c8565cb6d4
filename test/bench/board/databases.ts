import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Pool } from "pg";
import { packageRoot } from "@/agent/shared/paths";
import { openEmbedded } from "@/app/_server/platform/db/embedded";
import { migrate } from "@/app/_server/platform/db/migrate";
import { openPostgres } from "@/app/_server/platform/db/postgres";
import { startBoard } from "../../support/board";

/** A database that a benchmark reaches with SQL, as the board would, or through a board, one at a time. */
export function placeOf(env: Record<string, string>, home = mkdtempSync(join(tmpdir(), "raceboard-bench-"))) {
  const data = join(home, "data");
  return {
    async withSql<T>(work: (pool: Pool) => Promise<T>) {
      mkdirSync(data, { recursive: true });
      const database = await (env.DATABASE_URL ? openPostgres(env.DATABASE_URL) : openEmbedded(packageRoot(), data));
      try {
        await migrate(database.pool, join(packageRoot(), "prisma", "migrations"));
        return await work(database.pool);
      } finally {
        await database.close();
      }
    },
    serve: () => startBoard({ home, env }),
    remove: () => rmSync(home, { recursive: true, force: true }),
  };
}

export type Place = ReturnType<typeof placeOf>;
