// How a log that exists already becomes a run, on the board and in `raceboard import` alike.
import type { Run } from "../schema/upload";
import type { Tool } from "../schema/vocabulary";

/** A file's name, less its extension. */
export function targetOfLog(fileName: string): string {
  return fileName.replace(/(?<=.)(\.(log|txt|xml|out))?(\.gz)?$/i, "");
}

/** Nothing says that two logs with no name are of one program, so neither may speak for the other. */
export function targetOfPaste(): string {
  return `pasted log ${crypto.randomUUID().slice(0, 8)}`;
}

/** The log's word counts over the caller's, or one tool's clean log could fix another's findings. */
export function toolOfLog({ tool }: Pick<Run, "tool">, named: Tool | undefined): Tool | null {
  // CuSan prints in ThreadSanitizer's format.
  if (tool === "tsan" && named === "cusan") return named;
  return tool ?? named ?? null;
}

/** Such a run would count for nothing: it found no bug, and does not say which ones it looked for. */
export function lacksTool({ tool, sites, reasons }: Pick<Run, "tool" | "sites" | "reasons">): boolean {
  return tool === null && sites.length === 0 && reasons.length === 0;
}
