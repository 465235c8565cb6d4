import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import type { Upload } from "@/core/schema/upload";
import { ADMIN_TOKEN, type Board, type BoardOptions, cookieFrom, spawnBoard, startBoard } from "../../support/board";
import { describeWith } from "../../support/needs";
import { describeOnEachDatabase, type Postgres, query, startPostgres } from "../../support/postgres";
import { fault, list, runOf, send, uploadOf } from "../uploads";

const PATIENTLY = { timeout: 120_000, interval: 20 };

let home: string;
const boards: Board[] = [];
beforeEach(() => void (home = mkdtempSync(join(tmpdir(), "raceboard-"))));
afterEach(async () => {
  await Promise.all(boards.splice(0).map((board) => board.stop()));
  rmSync(home, { recursive: true, force: true });
});

async function start(options: BoardOptions = {}) {
  const board = await startBoard({ home, ...options });
  boards.push(board);
  return board;
}

const twoBugs = () => uploadOf("solver", [runOf([fault("fill")]), runOf([fault("drain")])]);
const countsOn = async (board: Board) => (await list(board, "solver")).items.map(({ count }) => count);

describeOnEachDatabase("a board that is killed", (newDatabase) => {
  it("keeps every upload that it acknowledged, whole, and its sessions and links", async () => {
    const env = await newDatabase();
    const first = await start({ env });
    const cookie = await cookieFrom(first.signInUrl);
    const sent: Upload[] = [];
    const acknowledged: Upload[] = [];
    const senders = Array.from({ length: 4 }, async () => {
      for (;;) {
        const upload = twoBugs();
        sent.push(upload);
        await send(first, upload);
        acknowledged.push(upload);
      }
    });
    const cutOff = Promise.allSettled(senders);
    await vi.waitFor(() => expect(acknowledged.length).toBeGreaterThan(20), PATIENTLY);
    await first.end("SIGKILL");
    await cutOff;

    const second = await start({ env, port: first.port });
    for (const upload of acknowledged) expect((await send(second, upload)).duplicate).toBe(true);
    for (const upload of sent) await send(second, upload);
    expect(await countsOn(second)).toEqual([sent.length, sent.length]);
    expect((await second.api("GET", "/projects", undefined, { cookie })).status).toBe(200);
    expect((await fetch(first.signInUrl, { redirect: "manual" })).headers.has("set-cookie")).toBe(true);
  });
});

describe("the embedded database", () => {
  it("is refused to a second board, as is the port, and the first carries on", async () => {
    const board = await start();
    const sameData = await spawnBoard(home);
    expect([sameData.exitCode, sameData.stderr]).toEqual([2, expect.stringContaining("in use by another board")]);
    const samePort = await spawnBoard(join(home, "other"), { port: board.port });
    expect([samePort.exitCode, samePort.stderr]).toEqual([2, expect.stringContaining("port is already in use")]);
    await send(board, twoBugs());
    expect(existsSync(join(home, "state", "raceboard", "board.json"))).toBe(true);
  });

  it("is closed in order on SIGTERM, and holds no secret", async () => {
    const board = await start();
    await send(board, twoBugs());
    expect((await board.end("SIGTERM")).exitCode).toBe(0);
    expect(existsSync(join(home, "state", "raceboard", "board.json"))).toBe(false);
    const files = readdirSync(join(home, "data"), { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
    const holds = (text: string) => files.some((file) => readFileSync(join(file.parentPath, file.name)).includes(text));
    const secrets = [ADMIN_TOKEN, board.localToken, board.signInUrl.split("token=")[1]];
    expect([holds("src/solver.cu"), secrets.some(holds)]).toEqual([true, false]);
    expect(await countsOn(await start())).toEqual([1, 1]);
  });

  it("survives a kill during its very first start", async () => {
    const child = spawnBoard(home);
    await vi.waitFor(() => expect(readdirSync(join(home, "data", "postgres.new"))).not.toEqual([]), PATIENTLY);
    child.kill("SIGKILL");
    await child;
    expect((await send(await start(), twoBugs())).findings).toHaveLength(2);
  });

  it("is left alone if another version of PostgreSQL wrote it", async () => {
    mkdirSync(join(home, "data", "postgres"), { recursive: true });
    writeFileSync(join(home, "data", "postgres", "PG_VERSION"), "99\n");
    const { exitCode, stderr } = await spawnBoard(home);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("PostgreSQL 99")]);
  });
});

describeWith(["PostgreSQL"], "boards on PostgreSQL", () => {
  let postgres: Postgres;
  let env: { DATABASE_URL: string };
  beforeAll(async () => void (postgres = await startPostgres()));
  afterAll(() => postgres?.stop());
  beforeEach(async () => void (env = { DATABASE_URL: await postgres.createDatabase() }));

  it("start together, and store once what is sent to both", async () => {
    const pair = await Promise.all(["a", "b"].map((name) => start({ env, home: join(home, name) })));
    const uploads = Array.from({ length: 12 }, twoBugs);
    const receipts = await Promise.all(uploads.flatMap((upload) => pair.map((board) => send(board, upload))));
    expect(receipts.filter(({ duplicate }) => !duplicate)).toHaveLength(12);
    expect(await countsOn(pair[0])).toEqual([12, 12]);
  });

  it("keep nothing of an upload that fails half way", async () => {
    const board = await start({ env });
    await query(env.DATABASE_URL, "ALTER TABLE sites ADD CONSTRAINT broken CHECK (false)");
    const upload = twoBugs();
    await expect(send(board, upload)).rejects.toThrow(/^500/);
    await query(env.DATABASE_URL, "ALTER TABLE sites DROP CONSTRAINT broken");
    expect((await send(board, upload)).duplicate).toBe(false);
    expect(await query(env.DATABASE_URL, "SELECT id FROM runs")).toHaveLength(2);
  });

  it("outlive a restart of the database, and say meanwhile that it is down", async () => {
    const board = await start({ env });
    await send(board, twoBugs());
    await postgres.halt();
    const health = await board.api("GET", "/health").finally(postgres.resume);
    expect(health.status).toBe(503);
    await send(board, twoBugs());
    expect(await countsOn(board)).toEqual([2, 2]);
  });

  it("stop taking a link and a session once they expire", async () => {
    const board = await start({ env });
    const signIn = async () => (await fetch(board.signInUrl, { redirect: "manual" })).headers.getSetCookie();
    const cookie = (await signIn())[0].split(";")[0];
    await query(env.DATABASE_URL, "UPDATE credentials SET expires_at = now() - interval '1 second'");
    expect(await signIn()).toEqual([]);
    expect((await board.api("GET", "/projects", undefined, { cookie })).status).toBe(401);
  });

  it("refuse a database that a newer version has migrated", async () => {
    await (await start({ env })).stop();
    await query(env.DATABASE_URL, "INSERT INTO migrations (name) VALUES ('9999-future.sql')");
    const { exitCode, stderr } = await spawnBoard(home, { env });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("newer Raceboard")]);
  });

  it("say why they cannot use DATABASE_URL, without its password", async () => {
    const absent = `${env.DATABASE_URL.replace("@", ":hunter2@")}_absent`;
    for (const [DATABASE_URL, cause] of [
      [absent, "does not exist"],
      ["mysql://root:hunter2@/board", "must look like"],
    ]) {
      const { exitCode, stderr } = await spawnBoard(home, { env: { DATABASE_URL } });
      expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
      expect(stderr).not.toContain("hunter2");
    }
  });
});
