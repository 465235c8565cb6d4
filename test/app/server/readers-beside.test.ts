import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Pool, PoolClient } from "pg";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { packageRoot } from "@/agent/paths";
import type { Database } from "@/app/_server/platform/db/database";
import { openEmbedded } from "@/app/_server/platform/db/embedded";

describe("on the embedded database, a read during another's transaction", () => {
  const data = mkdtempSync(join(tmpdir(), "raceboard-"));
  let database: Database;
  let pool: Pool;
  let writer: PoolClient | null;
  const notes = async (from: Pool | PoolClient) =>
    (await from.query("SELECT text FROM notes ORDER BY id")).rows.map(({ text }) => text);
  const end = async (statement: string) => {
    await writer?.query(statement);
    writer?.release();
    writer = null;
  };

  beforeAll(async () => {
    database = await openEmbedded(packageRoot(), data);
    pool = database.pool;
    await pool.query("CREATE TABLE notes (id int PRIMARY KEY, text text)");
  });
  beforeEach(async () => {
    await pool.query("TRUNCATE notes; INSERT INTO notes VALUES (1, 'kept'), (2, 'old'), (3, 'doomed')");
    writer = await pool.connect();
    await writer.query("BEGIN");
    await writer.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    await writer.query("INSERT INTO notes VALUES (4, 'added')");
    await writer.query("UPDATE notes SET text = 'new' WHERE id = 2; DELETE FROM notes WHERE id = 3");
  });
  afterEach(() => end("ROLLBACK"));
  afterAll(async () => {
    await database?.close();
    rmSync(data, { recursive: true, force: true });
  });

  it("is answered at once, and sees nothing of it until it commits", async () => {
    expect(await notes(pool)).toEqual(["kept", "old", "doomed"]);
    expect(await notes(writer!)).toEqual(["kept", "new", "added"]);
    await end("COMMIT");
    expect(await notes(pool)).toEqual(["kept", "new", "added"]);
  });

  it("takes its values as values, with their types", async () => {
    const texts = ["it's", "back\\slash\\", "$1 $2", '{"a",b}', "'; DELETE FROM notes; --", "NULL", "", "é\n", null];
    const sql = "SELECT $1::text[] AS texts, $2::text AS text, '$1' AS quoted, id FROM notes WHERE id > $3 LIMIT $4";
    for (const text of texts) {
      expect((await pool.query(sql, [texts, text, 2, 5])).rows).toEqual([{ texts, text, quoted: "$1", id: 3 }]);
    }
  });

  it("is answered whatever its quotes hold, as Prisma's name for a count", async () => {
    const { rows } = await pool.query(`SELECT count(*)::int AS "_count$_all", '-- /* $$' AS text FROM notes`);
    expect(rows).toEqual([{ _count$_all: 3, text: "-- /* $$" }]);
  });

  it("waits if a comment or a dollar quote could hide a placeholder", async () => {
    const asked = ["SELECT $1::text AS text -- isn't $2", "SELECT $1::text || left($$ $1' $$, 0) AS text"];
    const answers = Promise.all(asked.map((sql) => pool.query(sql, ["$$ \n, 1 AS more --"])));
    await end("COMMIT");
    for (const { rows } of await answers) expect(rows).toEqual([{ text: "$$ \n, 1 AS more --" }]);
  });

  it("does it no harm by failing, and gets its error once it has ended", async () => {
    const failing = Promise.allSettled(
      ["SELECT nothing", "SELECT 1 / (id - 1) FROM notes"].map((sql) => pool.query(sql)),
    );
    expect(await notes(pool)).toEqual(["kept", "old", "doomed"]);
    await end("COMMIT");
    expect(await failing).toMatchObject([{ reason: { code: "42703" } }, { reason: { code: "22012" } }]);
    expect(await notes(pool)).toEqual(["kept", "new", "added"]);
  });

  it("waits if it writes after all, and is then not rolled back with it", async () => {
    const writing = pool.query(
      "WITH added AS (INSERT INTO notes VALUES (5, 'later') RETURNING id) SELECT * FROM added",
    );
    expect(await notes(pool)).toEqual(["kept", "old", "doomed"]);
    await end("ROLLBACK");
    await writing;
    expect(await notes(pool)).toEqual(["kept", "old", "doomed", "later"]);
  });
});
