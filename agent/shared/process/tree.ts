import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

interface Entry {
  pid: number;
  parent: number;
  /** With the pid, this names a process for good: pids alone are used again. */
  startedAt: number;
}

const POLL_MS = 50;
/** For the tool to notice that its program has gone, and finish its log. */
const TOOL_GRACE_MS = 1000;
const TERM_GRACE_MS = 3000;
/** A process stuck in the GPU driver can outlast even SIGKILL. */
const KILL_PATIENCE_MS = 5000;

/**
 * Every process that a command starts. Process groups do not hold them, since mpirun, ctest and daemons make their
 * own. So a member is a descendant of a member, or carries this tree's mark in its environment.
 */
export class ProcessTree {
  private readonly markName = `RACEBOARD_TREE_${randomBytes(8).toString("hex")}`;
  private readonly known = new Map<number, number>();
  private root: Entry | undefined;

  /** To add to the root's environment. */
  readonly mark = { [this.markName]: "1" };

  adopt(pid: number | undefined): void {
    this.root = pid === undefined ? undefined : readEntry(pid);
    if (this.root) this.known.set(this.root.pid, this.root.startedAt);
  }

  /** Asks the members to end, the root last, and kills those that do not. Says how many there were. */
  async stop(): Promise<number> {
    const members = this.members();
    if (members.length === 0) return 0;
    const children = members.filter((pid) => pid !== this.root?.pid);
    signalAll(children, "SIGTERM");
    if (children.length > 0) await this.emptied(TOOL_GRACE_MS);
    signalAll(
      this.members().filter((pid) => !children.includes(pid)),
      "SIGTERM",
    );
    await this.emptied(TERM_GRACE_MS);
    await this.emptied(KILL_PATIENCE_MS, "SIGKILL");
    return members.length;
  }

  /** For each member, the list of what it has mapped, its libraries among them. */
  mappings(): string[] {
    return this.members().map((pid) => readProcFile(pid, "maps"));
  }

  private async emptied(patienceMs: number, signal?: NodeJS.Signals): Promise<void> {
    const deadline = Date.now() + patienceMs;
    for (let left = this.members(); left.length > 0 && Date.now() < deadline; left = this.members()) {
      if (signal) signalAll(left, signal);
      await sleep(POLL_MS);
    }
  }

  private members(): number[] {
    const since = this.root?.startedAt ?? 0;
    const entries = livingProcesses().filter(({ startedAt }) => startedAt >= since);
    const members = new Set(entries.filter((e) => this.known.get(e.pid) === e.startedAt || this.isMarked(e.pid)));
    // A set's iteration takes in what is added meanwhile, so this walks all the way down.
    for (const { pid, startedAt } of members) {
      this.known.set(pid, startedAt);
      for (const entry of entries) if (entry.parent === pid) members.add(entry);
    }
    return [...members].map(({ pid }) => pid);
  }

  private isMarked(pid: number): boolean {
    return readProcFile(pid, "environ").includes(`${this.markName}=`);
  }
}

function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended by itself, or belongs to another user by now.
    }
  }
}

function livingProcesses(): Entry[] {
  return readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && readEntry(Number(name))) || []);
}

/** When a living process started, in clock ticks since boot. */
export const startOf = (pid: number): number | undefined => readEntry(pid)?.startedAt;

function readEntry(pid: number): Entry | undefined {
  const stat = readProcFile(pid, "stat");
  // proc(5): after the name, which may hold anything, come field 3 (state), 4 (parent), up to 22 (start time).
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!stat || fields[0] === "Z") return undefined;
  return { pid, parent: Number(fields[4 - 3]), startedAt: Number(fields[22 - 3]) };
}

/** Empty for a process that has ended or is another user's. */
function readProcFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}
