// A board's database of either sort, reached with no board running.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { Client } from "pg";
import { onTestFinished } from "vitest";
import { type Board, prepareEmbedded, ROOT, startBoard } from "./board";

/** The embedded database in `home`, unless `env` has a DATABASE_URL. */
export interface Place {
  home: string;
  env: Record<string, string>;
}

/** Runs statements, and gives the rows of the last. */
type Sql = (text: string) => Promise<Record<string, string>[]>;

/** Removed after the test. */
export function newPlace(env: Record<string, string> = {}): Place {
  const home = mkdtempSync(join(tmpdir(), "raceboard-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  return { home, env };
}

/** Stopped after the test. */
export async function startAt({ home, env }: Place, more: Record<string, string> = {}): Promise<Board> {
  const board = await startBoard({ home, env: { ...env, ...more } });
  onTestFinished(() => board.stop());
  return board;
}

export async function withSql<T>({ home, env }: Place, work: (sql: Sql) => Promise<T>) {
  if (env.DATABASE_URL) {
    const client = new Client(env.DATABASE_URL);
    await client.connect();
    return work(async (text) => [await client.query(text)].flat().at(-1)!.rows).finally(() => client.end());
  }
  await prepareEmbedded(home);
  const pglite = await PGlite.create(join(home, "data", "postgres"));
  return work(async (text) => (await pglite.exec(text)).at(-1)!.rows).finally(() => pglite.close());
}

/** Every row of every table, as text and sorted. */
export async function readTables(sql: Sql) {
  await sql("SET TimeZone = 'UTC'");
  const tables: Record<string, string[]> = {};
  for (const { name } of await sql("SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'")) {
    tables[name] = (await sql(`SELECT whole::text AS text FROM "${name}" whole`)).map(({ text }) => text).sort();
  }
  return tables;
}

export const RELEASED = join(ROOT, "test/fixtures/released-board");

/** What the first release answered when it had written data.sql, with the session and an upload that it had. */
export const released = JSON.parse(readFileSync(join(RELEASED, "answers.json"), "utf8"));

/** Makes the database as the first release left it, and as if that was today. */
export async function loadReleased(sql: Sql) {
  const folder = join(ROOT, "prisma/migrations");
  await sql("CREATE TABLE migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())");
  for (const name of readdirSync(folder).sort().slice(0, 4)) {
    await sql(`${readFileSync(join(folder, name), "utf8")}; INSERT INTO migrations (name) VALUES ('${name}')`);
  }
  await sql(readFileSync(join(RELEASED, "data.sql"), "utf8"));
  await sql("UPDATE credentials SET expires_at = now() + interval '1 day'");
}

/** The HTML of a page, for the released session. */
export async function pageOf(board: Board, path: string, cookie: string = released.cookie) {
  const response = await fetch(board.url + path, { headers: { cookie }, redirect: "manual" });
  if (response.status !== 200) throw new Error(`${response.status} for ${path}\n${board.output()}`);
  return response.text();
}

/** The text of each cell of a page's tables, by row. */
export function tableRows(html: string) {
  const rows = html.match(/<tbody.*?<\/tbody>/gs)?.flatMap((body) => body.match(/<tr.*?<\/tr>/gs) ?? []) ?? [];
  return rows.map((row) => row.match(/<td.*?<\/td>/gs)!.map((cell) => cell.replace(/<[^>]*>/g, "")));
}
