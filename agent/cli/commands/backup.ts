import { realpath, stat } from "node:fs/promises";
import { dirname } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { writeWhole } from "@/agent/shared/files";
import { withBoard } from "../built-board";
import { causeOf, EXIT, UnfinishedError, UsageError } from "@/agent/shared/exit";
import { tell } from "@/agent/shared/terminal";

export async function backup(file: string, { data }: { data?: string }): Promise<number> {
  if (file === "-" && process.stdout.isTTY) throw new UsageError("a backup is not text. Name a file, or redirect it");
  const target = file === "-" ? null : await targetOf(file);
  // Through exit, which removes what is half written.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(EXIT.incomplete));
  const save = (bytes: Readable): Promise<void> =>
    (target ? writeWhole(target, bytes) : pipeline(bytes, process.stdout, { end: false })).catch((error: unknown) => {
      throw new UnfinishedError(`cannot finish the backup: ${causeOf(error)}`);
    });
  const database = await withBoard(data, ({ backUp }, place) => backUp(place, save));
  tell(`backed up ${database}${target ? ` to ${file}` : ""}`);
  return EXIT.ok;
}

/** The path to replace: a link stays a link, and a device is not touched. */
async function targetOf(file: string): Promise<string> {
  const [existing, folder] = await Promise.all([file, dirname(file)].map((path) => stat(path).catch(() => null)));
  if (!folder?.isDirectory()) throw new UsageError(`cannot write ${file}: there is no folder ${dirname(file)}`);
  if (existing && !existing.isFile()) throw new UsageError(`${file} is not a file. Name one, or - for standard output`);
  return existing ? realpath(file) : file;
}
