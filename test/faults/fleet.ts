// Agents that go on uploading overlapping findings, each from a spool of its own, and the sums of what they sent.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { send } from "@/agent/delivery/send";
import { load, pack, release, store } from "@/agent/delivery/spool";
import type { Upload } from "@/core/schema/upload";
import { CLI } from "../agent/support/node";
import { fault, runOf, uploadOf } from "../app/uploads";
import { ADMIN_TOKEN, userEnv } from "../support/board";
import { markedId } from "./cluster";

export const PROJECTS = ["solver", "mesher"];
const RESULT_EVERY_MS = 100;
/** These send with the real command. The others call its code, since 50 processes at a time would starve the boards. */
const COMMAND_AGENTS = 2;

/** A whole number below `limit`. */
export type Random = (limit: number) => number;

export function startFleet(size: number, urls: string[], random: Random) {
  const home = mkdtempSync(join(tmpdir(), "raceboard-fleet-"));
  const spools = Array.from({ length: size }, (_, i) => join(home, `spool-${i}`));
  const busy = new Map<string, Promise<void>>();
  const made: Upload[] = [];
  const refusals: string[] = [];
  const counts = { acknowledged: 0, duplicates: 0, mostAtOnce: 0 };
  let isOver = false;

  /** The kernels move on, so that there are always bugs for several agents to be the first to find. */
  function nextUpload(spool: string) {
    const runs = Array.from({ length: 1 + random(2) }, (_, i) => {
      const kernels = new Set(Array.from({ length: 1 + random(4) }, () => (made.length >> 3) + random(8)));
      const sites = [...kernels].map((kernel) => fault(`kernel_${kernel}`, 10, 1 + random(1000)));
      return runOf(sites, { target: `test-${spools.indexOf(spool)}-${i}`, logName: `${made.length}-${i}` });
    });
    const upload = uploadOf(PROJECTS[random(PROJECTS.length)], runs, { id: markedId() });
    made.push(upload);
    return upload;
  }

  async function sendByCommand(spool: string, url: string, seconds: number) {
    const env = { ...userEnv(home), RACEBOARD_URL: url, RACEBOARD_TOKEN: ADMIN_TOKEN };
    const args = [CLI, "upload", "--spool", spool, "--upload-timeout", `${seconds}s`];
    return !(await execa(process.execPath, args, { env, extendEnv: false, reject: false })).failed;
  }

  async function sendByCode(file: string, url: string, seconds: number) {
    const sending = await send(await load(file), { url, token: ADMIN_TOKEN }, seconds * 1000);
    if ("failure" in sending) {
      if (sending.failure.kind === "refused") refusals.push(sending.failure.cause);
      return false;
    }
    if (sending.receipt.duplicate) counts.duplicates++;
    await release(file);
    return true;
  }

  /** One agent in four is impatient at first. Its next try may go to another board, while the first is still at work on the same upload. */
  async function work(spool: string) {
    const file = await store(await pack(nextUpload(spool)), spool);
    for (let seconds = random(4) ? 60 : 1; !isOver; seconds = 60) {
      const url = urls[random(urls.length)];
      const isSent = await (spools.indexOf(spool) < COMMAND_AGENTS
        ? sendByCommand(spool, url, seconds)
        : sendByCode(file, url, seconds));
      if (isSent) return void counts.acknowledged++;
    }
  }

  function wake(spool: string | undefined) {
    if (!spool) return;
    const working = work(spool).finally(() => busy.delete(spool));
    busy.set(spool, working);
    counts.mostAtOnce = Math.max(counts.mostAtOnce, busy.size);
  }

  const idle = () => spools.filter((spool) => !busy.has(spool));
  const timer = setInterval(() => wake(idle()[random(idle().length || 1)]), RESULT_EVERY_MS);
  const finish = () => {
    clearInterval(timer);
    return Promise.all(busy.values());
  };
  onTestFinished(async () => {
    isOver = true;
    await finish();
    rmSync(home, { recursive: true });
  });
  return {
    ...{ made, counts, refusals },
    wakeAll: () => idle().forEach(wake),
    /** Makes no more results, and waits for those that are on their way. */
    finish,
    spooled: () => spools.flatMap((spool) => readdirSync(spool)),
  };
}
