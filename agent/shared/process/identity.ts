/** A name for this process by which another can tell, later, that it has ended. */
import { createHash } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { startOf } from "./tree";

/** Stands for all who see the same processes under the same pids. Containers may share a host name, but not those. */
function pidSpace(): string | undefined {
  try {
    if (readlinkSync("/proc/self") !== String(process.pid)) return undefined;
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "latin1");
    const facts = [hostname(), boot, readlinkSync("/proc/self/ns/pid"), process.getuid?.()];
    return createHash("sha256").update(facts.join("\0")).digest("hex").slice(0, 16);
  } catch {
    return undefined;
  }
}

/** Fit for a file's name. */
export function ownIdentity(): string {
  return [pidSpace() ?? "unknown", process.pid, startOf(process.pid)].join("_");
}

/** False also where that cannot be known, as for a process of another host. */
export function hasEnded(identity: string): boolean {
  const [space, pid, start] = identity.split("_");
  return space === pidSpace() && startOf(Number(pid)) !== Number(start);
}
