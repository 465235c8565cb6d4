import { mkdir, mkdtemp, rm, statfs, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkpointsIn } from "@/agent/delivery/checkpoint";
import { spoolFilesAt } from "@/agent/delivery/spool";
import { causeOf } from "@/agent/shared/exit";
import { plural } from "@/agent/shared/terminal";
import { type Check, lacks, ok } from "./check";

const MB = 1e6;
/** One run's logs reach 30 MB at the print limit, and the copy of its output twice 256 MB. */
const ENOUGH = { least: 50 * MB, ample: 1000 * MB };

export async function checkSpool(spool: string): Promise<Check> {
  // If this fails, so does the probe, which says why.
  await mkdir(spool, { recursive: true, mode: 0o700 }).catch(() => undefined);
  return checkFolder("spool", spool, "--spool or RACEBOARD_SPOOL");
}

export const checkScratch = (): Promise<Check> => checkFolder("scratch", tmpdir(), "TMPDIR");

/** By writing: permissions say nothing of a quota or a read-only mount. */
async function checkFolder(name: string, folder: string, setting: string): Promise<Check> {
  try {
    const probe = await mkdtemp(join(folder, ".doctor-"));
    await writeFile(join(probe, "probe"), "probe", { flush: true }).finally(() => rm(probe, { recursive: true }));
    const { bavail, bsize } = await statfs(folder);
    const free = bavail * bsize;
    const size = free < ENOUGH.ample ? `${Math.floor(free / MB)} MB` : `${Math.floor(free / MB / 1000)} GB`;
    const detail = `${folder}, ${size} free`;
    if (free >= ENOUGH.ample) return ok(name, detail);
    return lacks(
      name,
      free < ENOUGH.least ? "failed" : "warning",
      detail,
      `Make room, or choose another with ${setting}.`,
    );
  } catch (error) {
    return lacks(name, "failed", `cannot write to ${folder}: ${causeOf(error)}`, `Choose another with ${setting}.`);
  }
}

export async function checkWaiting(spool: string): Promise<Check> {
  const [results, checkpoints] = await Promise.all([spoolFilesAt(spool).catch(() => []), checkpointsIn(spool)]);
  const waiting = [
    results.length > 0 && `${plural(results.length, "result")} not uploaded`,
    checkpoints.length > 0 && `${plural(checkpoints.length, "checkpoint")} of agents that run or were killed`,
  ].filter(Boolean);
  if (waiting.length === 0) return ok("waiting", "nothing waits in the spool");
  return lacks("waiting", "warning", waiting.join(", "), "raceboard upload, here or where the board can be reached.");
}
