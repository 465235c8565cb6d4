// Only the board that has an embedded database can read it, so `raceboard backup` asks that board, through files in
// the data directory. That takes no port and no token, also works from another container or host, and lets in just
// those who could read the database's own files.
//
// A request is backup-ID.wanted. The board replaces it with a .draft, which it fills and renames to .ready, or to
// .failed with the cause in it.
import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync, rmSync } from "node:fs";
import { open, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Pool } from "pg";
import { causeOf } from "@/core/base/cause";
import { isLocked } from "@/app/_server/platform/db/embedded/lock";
import { log } from "@/app/_server/platform/telemetry/log";
import { dump } from "./dump";

export const HANDOVER_POLL_MS = 500;
/** For the board to take up a request. It may be starting, or in a long stretch of work. */
const ANSWER_LIMIT_MS = 60_000;
/** A file that has lain this long was left by a command or a board that was killed. */
const ABANDONED_MS = 10 * 60_000;

const STAGES = ["wanted", "draft", "ready", "failed"] as const;
const HANDOVER_FILE = new RegExp(String.raw`^(backup-[\da-f-]{36})\.(${STAGES.join("|")})$`);

/** The board's side. */
export async function answerBackupRequests(pool: Pool, data: string, stop: AbortSignal): Promise<void> {
  for (const name of await readdir(data)) {
    const [, id, stage] = HANDOVER_FILE.exec(name) ?? [];
    if (!id) continue;
    if (stage === "wanted") await answer(pool, join(data, id), stop);
    else await removeIfAbandoned(join(data, name));
  }
}

/** Into a file, so that the board has its one connection back as soon as may be, however slow the reader. */
async function answer(pool: Pool, base: string, stop: AbortSignal): Promise<void> {
  const draft = `${base}.draft`;
  await writeFile(draft, "", { mode: 0o600 });
  await rm(`${base}.wanted`, { force: true });
  try {
    await dump(pool, (bytes) => pipeline(bytes, createWriteStream(draft, { flags: "r+" }), { signal: stop }));
    await rename(draft, `${base}.ready`);
    log.info("handed over a backup");
  } catch (error) {
    await writeFile(draft, stop.aborted ? "it was stopped" : causeOf(error), { mode: 0o600 }).catch(() => {});
    await rename(draft, `${base}.failed`);
  }
}

async function removeIfAbandoned(path: string): Promise<void> {
  const changed = (await stat(path).catch(() => null))?.mtimeMs ?? Infinity;
  if (Date.now() - changed > ABANDONED_MS) await rm(path, { force: true });
}

/** The command's side: a backup from the board that has `data`. */
export async function askForBackup(data: string): Promise<Readable> {
  const base = join(data, `backup-${randomUUID()}`);
  const withdraw = (): void => STAGES.forEach((stage) => rmSync(`${base}.${stage}`, { force: true }));
  process.once("exit", withdraw);
  try {
    await writeFile(`${base}.wanted`, "", { mode: 0o600 });
    await waitForBoard(data, base);
    return (await open(`${base}.ready`)).createReadStream();
  } finally {
    withdraw();
    process.off("exit", withdraw);
  }
}

async function waitForBoard(data: string, base: string): Promise<void> {
  const deadline = performance.now() + ANSWER_LIMIT_MS;
  for (;;) {
    await sleep(HANDOVER_POLL_MS);
    const isRunning = isLocked(data);
    if (existsSync(`${base}.ready`)) return;
    if (existsSync(`${base}.failed`)) {
      throw new Error(`the board could not make a backup: ${(await readFile(`${base}.failed`, "utf8")) || "no room"}`);
    }
    if (!isRunning) throw new Error("the board stopped before it had made the backup. Try again");
    if (performance.now() > deadline && existsSync(`${base}.wanted`)) {
      throw new Error(`the board that has ${data} does not answer, and may be of an older release. Stop it first`);
    }
  }
}
