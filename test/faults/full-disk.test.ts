import { randomUUID } from "node:crypto";
import { cpSync, existsSync, openSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PrismaPg } from "@prisma/adapter-pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { pack, store } from "@/agent/delivery/spool";
import { packageRoot } from "@/agent/shared/paths";
import { openEmbedded } from "@/app/_server/platform/db/embedded";
import { PrismaClient } from "@/app/_server/platform/db/generated/client";
import { outageOf } from "@/app/_server/platform/db/outage";
import { gpuNode, recording } from "../agent/support/node";
import { addressOf, fault, list, runOf, send, uploadOf } from "../app/uploads";
import { ADMIN_TOKEN, type Board, startBoard } from "../support/board";
import { emptyDatabase } from "../support/templates";
import { describeWith } from "../support/needs";
import { POSTGRES_USER, startPostgres } from "../support/postgres";
import { smallDisk } from "../support/small-disk";

const CLEAN = recording("memcheck-clean.log");
const OVERRUN = recording("memcheck-overrun.log");
const NO_SPACE = /no space left on device/i;
const PATIENCE = { timeout: 120_000, interval: 250 };

describeWith(["tmpfs"], "a full disk on a node", () => {
  test("under the spool is no success, and keeps the results that were there", async () => {
    const [node, disk] = [gpuNode(), await smallDisk(1)];
    const importLog = (log: string) => node.raceboard(["import", "--spool", disk.path, log]);
    const spooled = () => readdirSync(disk.path).filter((name) => name !== "filler");
    await importLog(OVERRUN);
    const [first] = spooled();
    const bytes = readFileSync(join(disk.path, first));

    await disk.fill();
    const { exitCode, stderr } = await importLog(CLEAN);
    expect(exitCode).toBe(3);
    expect(stderr).toMatch(/cannot write to the spool .*no space left on device[^]*not stored anywhere/);
    expect((await importLog(OVERRUN)).exitCode).toBe(1);
    expect(spooled()).toEqual([first]);
    expect(readFileSync(join(disk.path, first))).toEqual(bytes);

    await disk.makeRoom();
    expect((await importLog(CLEAN)).exitCode).toBe(0);
    expect(spooled()).toHaveLength(2);
  });

  test("under the tool's logs makes a run incomplete, whether it fills before the run or during it", async () => {
    const [node, disk] = [gpuNode(), await smallDisk(1)];
    const run = (...command: string[]) => node.raceboard(["run", "--", ...command], { env: { TMPDIR: disk.path } });
    node.sanitizer();
    // The first leaves a log that reads as clean, as when the log of some other rank could not be begun.
    for (const command of [disk.fillCommand, ["true"]]) {
      const { exitCode, stderr } = await run(...command);
      expect(exitCode).toBe(3);
      expect(stderr).toMatch(NO_SPACE);
      expect(node.lastRun().reasons).toEqual([{ code: "tool-failed", message: expect.stringContaining("TMPDIR") }]);
    }
    await disk.makeRoom();
    expect((await run("true")).exitCode).toBe(0);
  });

  test("under an export or the output is no success, and leaves no half of a file", async () => {
    const [node, disk] = [gpuNode(), await smallDisk(1)];
    const file = join(disk.path, "result.sarif");
    const commands = [
      ["import", "--export", `sarif=${file}`, CLEAN],
      ["export", "--format", "sarif", "--output", file, CLEAN],
    ];
    await disk.fill();
    for (const args of commands) {
      expect(await node.raceboard(args)).toMatchObject({ exitCode: 3, stderr: expect.stringMatching(NO_SPACE) });
      expect(existsSync(file)).toBe(false);
    }
    expect(node.spooled()).toHaveLength(1);
    for (const args of [
      ["parse", "--json", CLEAN],
      ["export", "--format", "sarif", CLEAN],
    ]) {
      const result = await node.raceboard(args, { stdout: openSync(file, "w") });
      expect(result).toMatchObject({ exitCode: 3, stderr: expect.stringMatching(NO_SPACE) });
    }
    await disk.makeRoom();
    for (const args of commands) expect((await node.raceboard(args)).exitCode).toBe(0);
  });
});

/** Some 100 KB that do not compress, with one report of one bug. */
function bulkyUpload() {
  const notes = Array.from({ length: 100 }, () => Array.from({ length: 28 }, randomUUID).join(""));
  return uploadOf("solver", [runOf([fault("scale")], { notes })]);
}

const countOn = async (board: Board) => (await list(board, "solver")).items[0].count;

/** Uploads until the board refuses. What it acknowledged is counted, and what it refused is given. */
async function uploadUntilFull(board: Board) {
  for (let acknowledged = 0; acknowledged < 1000; acknowledged++) {
    const upload = bulkyUpload();
    const { status, body } = await board.api("PUT", addressOf(upload), upload);
    if (status === 201) continue;
    expect([status, body.error], board.output()).toEqual([
      507,
      { code: "disk-full", message: expect.stringContaining("disk is full") },
    ]);
    expect(board.output()).toMatch(NO_SPACE);
    return { acknowledged, refused: upload };
  }
  throw new Error("the disk never filled");
}

describeWith(["tmpfs"], "a full disk under the embedded database", () => {
  test("is told to the agent, loses nothing, and passes by itself once there is room", async () => {
    const [node, disk] = [gpuNode(), await smallDisk(160)];
    let board = await startBoard({ home: disk.path });
    onTestFinished(() => board.stop());
    await send(board, bulkyUpload());
    await disk.fill();
    const { acknowledged, refused } = await uploadUntilFull(board);

    const env = { RACEBOARD_URL: board.url, RACEBOARD_TOKEN: ADMIN_TOKEN };
    await store(await pack(refused), node.spool);
    const { exitCode, stderr } = await node.raceboard(["upload"], { env });
    expect([exitCode, node.spooled().length]).toEqual([3, 1]);
    expect(stderr).toMatch(/answered 507: .*disk is full/);

    await disk.makeRoom();
    expect((await node.raceboard(["upload"], { env })).exitCode).toBe(0);
    await board.end("SIGKILL");
    board = await startBoard({ home: disk.path });
    expect(await countOn(board)).toBe(acknowledged + 2);
  });

  test("ends it if the write-ahead log cannot grow, and it opens again with every commit", async () => {
    const disk = await smallDisk(160);
    cpSync(await emptyDatabase(), join(disk.path, "postgres"), { recursive: true });
    const { pool, close } = await openEmbedded(packageRoot(), disk.path);
    onTestFinished(close);
    const db = new PrismaClient({ adapter: new PrismaPg(pool) });
    await pool.query("CREATE TABLE kept AS SELECT 0 AS n");
    await disk.fill();

    // Each takes a new segment of the log, of which a few may be spare.
    const write = () =>
      db.$transaction((tx) => tx.$executeRaw`UPDATE kept SET n = n + 1 WHERE pg_switch_wal() > '0/0'`);
    let committed = 0;
    const writeOn = async () => {
      for (; committed < 20; committed++) await write();
    };
    expect(await writeOn().catch(outageOf)).toBe("disk-full");
    expect(await write().catch(outageOf)).toBe("disk-full");

    await disk.makeRoom();
    const { rows } = await vi.waitFor(() => pool.query("SELECT n FROM kept"), PATIENCE);
    expect(rows).toEqual([{ n: committed }]);
    expect(await write()).toBe(1);
  });
});

describeWith(["tmpfs", "PostgreSQL"], "a full disk under PostgreSQL", () => {
  test("is told to the agent, loses nothing, and passes once there is room", async () => {
    const disk = await smallDisk(160, POSTGRES_USER);
    const postgres = await startPostgres(disk.path);
    onTestFinished(() => postgres.stop());
    const board = await startBoard({ env: { DATABASE_URL: await postgres.createDatabase() } });
    onTestFinished(() => board.stop());
    await send(board, bulkyUpload());
    await disk.fill();
    const { acknowledged, refused } = await uploadUntilFull(board);

    // With no room for its write-ahead log, the server would end like this.
    await postgres.halt("SIGQUIT");
    expect((await board.api("PUT", addressOf(refused), refused)).status).toBe(503);
    await disk.makeRoom();
    await postgres.resume();
    expect((await vi.waitFor(() => send(board, refused), PATIENCE)).duplicate).toBe(false);
    expect(await countOn(board)).toBe(acknowledged + 2);
  });
});
