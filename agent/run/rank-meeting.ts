import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { format, join, parse, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Rank } from "../context/ranks";
import { hasCode } from "../shared/exit";
import type { ExportRequest } from "../delivery/export-result";
import { stateDirectory } from "../shared/paths";
import { tell } from "../shared/terminal";

const POLL_MS = 250;
const HEARTBEAT_MS = 10_000;
/** The ranks of one program end together, unless this one's failure has left the others waiting for it. */
const PATIENCE_MS = 30_000;
/** NFS shows a file's new time up to a minute late. */
const BUSY_PATIENCE_MS = 120_000;
const KEPT_MS = 7 * 24 * 3_600_000;

const hashOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 24);

/** Where the agents of one launch hear of each other: a folder in the home that they share. It never fails a run. */
export class RankMeeting {
  private readonly all = join(stateDirectory(), "ranks");
  private readonly folder: string;

  private constructor(private readonly rank: Rank) {
    // A launcher that does not name its launches is at least the parent of this node's ranks.
    this.folder = join(this.all, hashOf(rank.launch.trim() || String(process.ppid)));
  }

  static async join(rank: Rank): Promise<RankMeeting> {
    const meeting = new RankMeeting(rank);
    // A script may run the agent several times in one launch.
    await rm(join(meeting.folder, `done-${rank.index}`)).catch(() => undefined);
    return meeting;
  }

  /** For a rank with targets of its own, which may take hours longer than the others: they wait while it says so. */
  keepBusy(): void {
    const beat = (): void => void this.mark(`busy-${this.rank.index}`).catch(() => undefined);
    beat();
    setInterval(beat, HEARTBEAT_MS).unref();
  }

  /** Of the ranks that ask for one file the first gets it, and each other a name of its own. */
  async claim(request: ExportRequest): Promise<ExportRequest> {
    if (!request.file || request.file.startsWith("/dev/")) return request;
    const { index } = this.rank;
    const claim = `file-${hashOf(resolve(request.file))}`;
    const isTaken = await this.mark(claim, "wx").catch((error: unknown) => hasCode(error, "EEXIST"));
    const holder = isTaken && (await readFile(join(this.folder, claim), "utf8").catch(() => ""));
    if (!isTaken || holder === String(index)) return request;
    const { dir, name, ext } = parse(request.file);
    const file = format({ dir, name: `${name}.rank${index}`, ext });
    tell(`another rank writes ${request.file}, so rank ${index} writes ${file}`);
    return { ...request, file };
  }

  /** Says that this rank's result is delivered. */
  async arrive(): Promise<void> {
    await this.mark(`done-${this.rank.index}`).catch(() => undefined);
    if (this.rank.index === 0) await this.sweep().catch(() => undefined);
  }

  /** mpirun kills every rank a second after one exits with a failure, whatever they have yet to store. */
  async awaitOthers(cancel: AbortSignal): Promise<void> {
    let lastBeat = 0;
    for (let deadline = Date.now() + PATIENCE_MS; Date.now() < deadline && !cancel.aborted; await sleep(POLL_MS)) {
      const names = new Set(await readdir(this.folder).catch(() => []));
      const awaited = [...Array(this.rank.count).keys()].filter((index) => !names.has(`done-${index}`));
      if (awaited.length === 0 || names.size === 0) return;
      const busy = awaited.find((index) => names.has(`busy-${index}`));
      if (busy === undefined) continue;
      const beat = (await stat(join(this.folder, `busy-${busy}`)).catch(() => null))?.mtimeMs ?? lastBeat;
      if (beat !== lastBeat) deadline = Date.now() + BUSY_PATIENCE_MS;
      lastBeat = beat;
    }
  }

  private async mark(name: string, flag = "w"): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeFile(join(this.folder, name), String(this.rank.index), { flag });
  }

  private async sweep(): Promise<void> {
    for (const name of await readdir(this.all)) {
      const folder = join(this.all, name);
      if (Date.now() - (await stat(folder)).mtimeMs > KEPT_MS) await rm(folder, { recursive: true, force: true });
    }
  }
}
