import { randomUUID } from "node:crypto";
import { mkdir, readdir, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { type Upload, UPLOAD_VERSION } from "@/core/schema/upload";
import { pack } from "../delivery/spool";
import { hasEnded, ownIdentity } from "../process/identity";

const SUFFIX = ".checkpoint";
const HEARTBEAT_MS = 60_000;
/** Ten missed heartbeats, which leaves room for a file server whose clock is off. */
const ABANDONED_MS = 10 * HEARTBEAT_MS;
/** Each write is of all the runs so far, so a long list of quick tests rests this many times as long as one took. */
const REST_FACTOR = 10;

/**
 * What a list has come to so far, kept in the spool against SIGKILL and a lost node. It is a whole upload, in which the
 * targets still to run are incomplete, under a name that `raceboard upload` passes over while its agent lives.
 */
export class Checkpoint {
  private readonly file: string;
  private readonly heartbeat = setInterval(() => void this.touch(), HEARTBEAT_MS).unref();
  private writing = Promise.resolve();
  private due: NodeJS.Timeout | undefined;
  private restsUntil = 0;

  constructor(
    private readonly directory: string,
    private readonly snapshot: () => Omit<Upload, "version" | "id">,
  ) {
    const time = new Date().toISOString().replace(/[-:.]/g, "");
    this.file = join(directory, `${time}-${randomUUID()}.${ownIdentity()}.json.gz${SUFFIX}`);
  }

  saveSoon(): void {
    this.due ??= setTimeout(() => this.saveNow(), Math.max(0, this.restsUntil - Date.now()));
  }

  saveNow(): void {
    this.cancel();
    // A spool that cannot be written is reported once, when the result is delivered.
    this.writing = this.writing.then(() => this.write()).catch(() => undefined);
  }

  /** Call it once the whole result is stored. */
  async discard(): Promise<void> {
    this.cancel();
    clearInterval(this.heartbeat);
    await this.writing;
    await Promise.allSettled([rm(this.file), rm(`${this.file}.part`)]);
  }

  private cancel(): void {
    clearTimeout(this.due);
    this.due = undefined;
  }

  private async write(): Promise<void> {
    const startedAt = Date.now();
    const upload = this.snapshot();
    if (upload.runs.length === 0) return;
    // An earlier one may have been sent while the agent stalled, and a board refuses other content under its id.
    const { body } = await pack({ version: UPLOAD_VERSION, id: randomUUID(), ...upload });
    await mkdir(this.directory, { recursive: true, mode: 0o700 });
    await writeFile(`${this.file}.part`, body, { mode: 0o600, flush: true });
    await rename(`${this.file}.part`, this.file);
    this.restsUntil = Date.now() + (Date.now() - startedAt) * REST_FACTOR;
  }

  private async touch(): Promise<void> {
    await utimes(this.file, new Date(), new Date()).catch(() => undefined);
  }
}

/** The checkpoints in a spool, or in the spools below a folder. */
export async function checkpointsIn(folder: string): Promise<string[]> {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  return names.filter((name) => name.endsWith(`.json.gz${SUFFIX}`)).map((name) => join(folder, name));
}

/** Turns the checkpoints of agents that died into results that wait. Gives those whose agents may be alive. */
export async function recoverCheckpoints(folder: string): Promise<string[]> {
  const alive: string[] = [];
  for (const file of await checkpointsIn(folder)) {
    try {
      const [, agent = ""] = basename(file).split(".");
      if (!hasEnded(agent) && Date.now() - (await stat(file)).mtimeMs < ABANDONED_MS) alive.push(file);
      else await rename(file, file.slice(0, -SUFFIX.length));
    } catch {
      // Its agent has finished meanwhile, or another upload has taken it.
    }
  }
  return alive;
}
