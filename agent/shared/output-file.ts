import { createWriteStream } from "node:fs";
import { lstat, mkdir, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { causeOf, hasCode, UnfinishedError } from "./exit";

type Chunks = AsyncIterable<string | Uint8Array> | string[];

/** Writes to a file, or with none to standard output. A file that would be cut short is not left to be read as whole. */
export async function writeOutput(chunks: Chunks, file: string | undefined): Promise<void> {
  try {
    if (!file) return await pipeline(chunks, process.stdout, { end: false });
    await mkdir(dirname(file), { recursive: true });
    await pipeline(chunks, createWriteStream(file));
  } catch (error) {
    if (!file && hasCode(error, "EPIPE")) return;
    if (file && (await lstat(file).catch(() => null))?.isFile()) await rm(file).catch(() => undefined);
    throw new UnfinishedError(`cannot write ${file ?? "the output"}: ${causeOf(error)}`);
  }
}
