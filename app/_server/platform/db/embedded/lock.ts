import { spawnSync } from "node:child_process";
import { closeSync, constants, existsSync, ftruncateSync, mkdirSync, openSync, readFileSync, writeSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";

const OPEN_FLAGS = constants.O_RDWR | constants.O_CREAT;
/** macOS takes the lock while opening. Node has no name for the flag. */
const O_EXLOCK = 0x20;

/**
 * Keeps other boards out of a data directory, which two would corrupt. Returns the way to let go.
 *
 * The lock is flock(2): the kernel drops it when the process dies, and unlike a pid file it also holds between
 * containers, and between hosts that share a home directory.
 */
export function lockDirectory(directory: string): () => void {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const path = join(directory, "lock");
  const fd = takeLock(path);
  if (fd === null) {
    const holder = readFileSync(path, "utf8").trim() || "starting up";
    throw new Error(`${directory} is in use by another board (${holder}). Stop it, or give this one its own --data`);
  }
  ftruncateSync(fd);
  writeSync(fd, `process ${process.pid} on ${hostname()}\n`);
  return () => closeSync(fd);
}

export function isLocked(directory: string): boolean {
  const path = join(directory, "lock");
  if (!existsSync(path)) return false;
  const fd = takeLock(path);
  if (fd !== null) closeSync(fd);
  return fd === null;
}

function takeLock(path: string): number | null {
  return process.platform === "darwin" ? openLocked(path) : openAndLock(path);
}

function openLocked(path: string): number | null {
  try {
    return openSync(path, OPEN_FLAGS | constants.O_NONBLOCK | O_EXLOCK, 0o600);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EAGAIN") return null;
    throw error;
  }
}

/** Node cannot call flock(2). The lock belongs to the open file, so it outlives the child that takes it for us. */
function openAndLock(path: string): number | null {
  const fd = openSync(path, OPEN_FLAGS, 0o600);
  const { status, stderr, error } = spawnSync("flock", ["-n", "3"], {
    stdio: ["ignore", "ignore", "pipe", fd],
    env: { ...process.env, PATH: `${process.env.PATH ?? ""}:/usr/bin:/bin` },
    encoding: "utf8",
  });
  if (status === 0) return fd;
  closeSync(fd);
  if (status === 1 && !stderr) return null;
  const cause = error ? "the flock command (util-linux) is missing" : stderr.trim();
  throw new Error(`cannot lock ${path}: ${cause}. Put --data on a local disk, or set DATABASE_URL`);
}
