import { once } from "node:events";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { MOUNT_PRIVATELY } from "./needs";

/**
 * A real file system that can be filled, for the length of a test. It is mounted in a namespace of its own, where
 * nothing is left behind, and reached through the process that holds it.
 */
export async function smallDisk(megabytes: number, owner?: { uid: number; gid: number }) {
  const options = { ...owner, cwd: "/" };
  const script = `mount -t tmpfs -o size=${megabytes}m,mode=700 none /tmp && echo && exec cat`;
  const holder = execa("unshare", [...MOUNT_PRIVATELY, "sh", "-c", script], options);
  await Promise.race([once(holder.stdout, "data"), holder]);
  onTestFinished(async () => {
    holder.stdin.end();
    await holder;
  });
  const path = `/proc/${holder.pid}/root/tmp`;
  const filler = join(path, "filler");
  const fillCommand = ["sh", "-c", 'cat /dev/zero >> "$0" 2> /dev/null; true', filler];
  return {
    path,
    fillCommand,
    async fill() {
      await execa(fillCommand[0], fillCommand.slice(1), options);
    },
    async makeRoom() {
      await execa("rm", [filler], options);
    },
  };
}
