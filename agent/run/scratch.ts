import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Reason } from "@/core/schema/upload";
import { causeOf } from "../shared/exit";
import type { Detection } from "./runners/runner";

/** More than the block that a failed write may have left over. */
const TRIAL_BYTES = 64 * 1024;

export async function inScratch<T>(work: (scratch: string) => Promise<T>): Promise<T> {
  const scratch = await mkdtemp(resolve(tmpdir(), "raceboard-"));
  try {
    return await work(scratch);
  } finally {
    // Litter is better than a lost result.
    await rm(scratch, { recursive: true, force: true }).catch(() => undefined);
  }
}

/**
 * Runs a tool that writes to `scratch` if there is room, and calls the run incomplete if none is left after it. A tool
 * does not say that its disk is full, and a process that could begin no log would not be missed.
 */
export async function whileThereIsRoom<T extends Detection>(
  scratch: string,
  run: () => Promise<T>,
): Promise<T | Detection> {
  const before = await lackOfRoom(scratch);
  if (before) return { sites: [], notes: [], reasons: [before] };
  const detection = await run();
  const after = await lackOfRoom(scratch);
  return after ? { ...detection, reasons: [after, ...detection.reasons] } : detection;
}

/** Only a write also finds a quota, or a disk that is out of inodes. */
async function lackOfRoom(scratch: string): Promise<Reason | null> {
  const trial = join(scratch, "room");
  try {
    await writeFile(trial, Buffer.alloc(TRIAL_BYTES));
    return null;
  } catch (error) {
    const message = `Cannot write the tool's logs in ${dirname(scratch)}: ${causeOf(error)}. Make room, or set TMPDIR.`;
    return { code: "tool-failed", message };
  } finally {
    await rm(trial, { force: true });
  }
}
