import { stat } from "node:fs/promises";
import { loadAddon } from "@/agent/shared/addon";
import { readPart } from "@/agent/shared/files";

const ELF_MAGIC = Buffer.from("\x7fELF", "latin1");
/** The name in native/runtime/common/marker.h, as it stands in a table of section names. */
const MARKER = Buffer.from("\0.cusan.runtime\0");
/** Linkers write the section names last, followed only by the section headers. */
const TAIL_BYTES = 64 * 1024;

/** Whether `path` is a program with CuSan's runtime linked in. */
export async function isInstrumented(path: string): Promise<boolean> {
  const addon = loadAddon();
  return addon ? (addon.readElf(path)?.instrumented ?? false) : endsWithMarker(path);
}

/** The same answer without the addon, from the end of the file. */
export async function endsWithMarker(path: string): Promise<boolean> {
  try {
    const stats = await stat(path);
    if (!stats.isFile() || !(await readPart(path, 0, ELF_MAGIC.length)).equals(ELF_MAGIC)) return false;
    return (await readPart(path, Math.max(0, stats.size - TAIL_BYTES), TAIL_BYTES)).includes(MARKER);
  } catch {
    return false;
  }
}
