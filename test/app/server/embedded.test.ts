import { fstatSync, fsyncSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { getDb } from "@/app/_server/platform/db";
import type { Database } from "@/app/_server/platform/db/database";
import { openEmbedded } from "@/app/_server/platform/db/embedded";
import { openPglite } from "@/app/_server/platform/db/embedded/open-pglite";
import { tidy } from "@/app/_server/platform/db/embedded/upkeep";
import { migrate } from "@/app/_server/platform/db/migrate";
import { loadSamples } from "@/app/_server/domains/ingest/samples";
import { setRuntime } from "@/app/_server/platform/runtime";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, fsyncSync: vi.fn(fs.fsyncSync) };
});

const root = join(import.meta.dirname, "../../..");
let data: string;
beforeAll(() => void (data = mkdtempSync(join(tmpdir(), "raceboard-"))));
afterAll(() => rmSync(data, { recursive: true, force: true }));

it("flushes the write-ahead log to disk at each commit", async () => {
  const pglite = await openPglite(join(data, "postgres"), () => {});
  vi.mocked(fsyncSync).mockClear();
  await pglite.exec("CREATE TABLE flushed (n int)");
  const segmentBytes = 16 * 2 ** 20;
  expect(vi.mocked(fsyncSync).mock.calls.map(([fd]) => fstatSync(fd).size)).toContain(segmentBytes);
  await pglite.close();
});

describe("on its own thread", () => {
  let database: Database;
  const one = async (sql: string) => Object.values((await database.pool.query(sql)).rows[0])[0];
  beforeAll(async () => {
    database = await openEmbedded(root, data);
    await migrate(database.pool, join(root, "prisma", "migrations"));
    setRuntime({ pool: database.pool, root, boardId: "", publicUrl: null, tokenHashes: { local: "", admin: null } });
  });
  afterAll(() => database?.close());

  it("leaves the main thread free during a query", async () => {
    let ticks = 0;
    const timer = setInterval(() => ticks++, 1);
    await one("SELECT count(*) FROM generate_series(1, 2000000)").finally(() => clearInterval(timer));
    expect(ticks).toBeGreaterThan(2);
  });

  it("answers after a failed query, and rolls back what a dropped connection left open", async () => {
    const client = await database.pool.connect();
    await client.query("CREATE TABLE dropped (n int)");
    await expect(client.query("SELECT 1 / $1::int", [0])).rejects.toThrow("division by zero");
    await client.query("BEGIN; INSERT INTO dropped VALUES (1)");
    client.release(true);
    expect(await one("SELECT count(*)::int FROM dropped")).toBe(0);
  });

  it("takes back the room of deleted rows, and shortens the log to replay", async () => {
    await database.pool.query("CREATE TABLE churn AS SELECT generate_series(1, 50000); DELETE FROM churn");
    const position = await one("SELECT pg_current_wal_lsn()");
    await tidy(database.pool);
    expect(await one("SELECT pg_relation_size('churn')::int")).toBe(0);
    expect(await one(`SELECT redo_lsn >= '${position}' FROM pg_control_checkpoint()`)).toBe(true);
  });

  it("loads the samples once, labelled, each finding with its source", async () => {
    expect(await Promise.all([loadSamples(), loadSamples()])).toEqual(["samples", "samples"]);
    await loadSamples();
    const runs = await getDb().run.findMany({ include: { sightings: true } });
    expect(new Set(runs.map(({ target }) => target)).size).toBe(runs.length);
    expect(new Set(runs.map(({ source }) => source))).toEqual(new Set(["sample"]));
    expect(new Set(runs.map(({ outcome }) => outcome))).toEqual(new Set(["findings", "clean", "incomplete"]));
    for (const { snippets } of runs.flatMap(({ sightings }) => sightings)) expect(snippets).not.toEqual([]);
  });
});
