import { randomUUID } from "node:crypto";
import { constants } from "node:fs";
import { appendFile, readdir, rm, stat, utimes } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { type Upload, UPLOAD_VERSION } from "@/core/schema/upload";
import { hasCode } from "../shared/exit";
import { writeWhole } from "../shared/files";
import { hasEnded, ownIdentity } from "../shared/process/identity";
import { type Entry, lineOf } from "./journal";
import { CHECKPOINT_EXTENSION, load, store, timeStamp } from "./spool";

const HEARTBEAT_MS = 60_000;
/** Ten missed heartbeats, which leaves room for a file server whose clock is off. */
const ABANDONED_MS = 10 * HEARTBEAT_MS;

/**
 * The runs that have ended so far, kept in the spool against SIGKILL and a lost node, under a name that
 * `raceboard upload` passes over while their agent lives.
 */
export class Checkpoint {
  private readonly file: string;
  private readonly heartbeat = setInterval(() => void this.touch(), HEARTBEAT_MS).unref();
  private writing = Promise.resolve();

  /** In `snapshot`, the runs that have not ended are incomplete. */
  constructor(
    directory: string,
    private readonly snapshot: () => Omit<Upload, "version" | "id">,
  ) {
    this.file = join(directory, `${timeStamp()}-${randomUUID()}.${ownIdentity()}${CHECKPOINT_EXTENSION}`);
  }

  /** Resolves once the entry, which the snapshot has by now too, is on disk. */
  record(entry: Entry): Promise<void> {
    const flag = constants.O_WRONLY | constants.O_APPEND;
    this.writing = this.writing
      .then(() => appendFile(this.file, lineOf(entry), { flag, flush: true }))
      // There is no file yet, or it was sent while the agent stalled.
      .catch(() => this.begin())
      // A spool that cannot be written is reported once, when the result is delivered.
      .catch(() => undefined);
    return this.writing;
  }

  /** Call it once the whole result is stored. */
  async discard(): Promise<void> {
    clearInterval(this.heartbeat);
    await this.writing;
    await rm(this.file).catch(() => undefined);
  }

  private async begin(): Promise<void> {
    const upload = this.snapshot();
    if (upload.runs.length === 0) return;
    await writeWhole(this.file, lineOf({ version: UPLOAD_VERSION, id: randomUUID(), ...upload }));
  }

  private async touch(): Promise<void> {
    await utimes(this.file, new Date(), new Date()).catch(() => undefined);
  }
}

/** The checkpoints in a spool, or in the spools below a folder. */
export async function checkpointsIn(folder: string): Promise<string[]> {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  return names.filter((name) => name.endsWith(CHECKPOINT_EXTENSION)).map((name) => join(folder, name));
}

/** Turns the checkpoints of agents that died into results that wait, and says what became of the others. */
export async function recoverCheckpoints(folder: string): Promise<{ alive: string[]; unconverted: string[] }> {
  const [alive, unconverted]: [string[], string[]] = [[], []];
  for (const file of await checkpointsIn(folder)) {
    try {
      const [start = "", agent = ""] = basename(file).split(".");
      if (!hasEnded(agent) && Date.now() - (await stat(file)).mtimeMs < ABANDONED_MS) {
        alive.push(file);
      } else {
        await store(await load(file), dirname(file), start.split("-")[0]);
        await rm(file);
      }
    } catch (error) {
      // If it is gone, its agent has finished meanwhile, or another upload has taken it.
      if (!hasCode(error, "ENOENT")) unconverted.push(file);
    }
  }
  return { alive, unconverted };
}
