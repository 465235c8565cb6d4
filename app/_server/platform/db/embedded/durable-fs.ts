import { closeSync, fsyncSync, openSync } from "node:fs";
import { NodeFS } from "@electric-sql/pglite/nodefs";

/** The parts of Emscripten's NODEFS that PGlite does not declare. */
interface HostFs {
  realPath(node: unknown): string;
  stream_ops: { fsync?: (stream: { nfd?: number; node: unknown }) => number };
}

/** Emscripten counts errors as WASI does. */
const WASI_EIO = 29;

export function syncPath(path: string): void {
  const fd = openSync(path, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** PGlite's file system with a real fsync. Without one, a power cut could take acknowledged uploads with it. */
export class DurableFs extends NodeFS {
  override async init(...args: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...args);
    const preRun = [...(emscriptenOpts.preRun ?? []), (module: unknown) => supplyFsync(module as { NODEFS: HostFs })];
    return { emscriptenOpts: { ...emscriptenOpts, preRun } };
  }
}

function supplyFsync({ NODEFS }: { NODEFS: HostFs }): void {
  NODEFS.stream_ops.fsync = ({ nfd, node }) => {
    try {
      if (nfd === undefined) syncPath(NODEFS.realPath(node));
      else fsyncSync(nfd);
      return 0;
    } catch {
      return WASI_EIO;
    }
  };
}
