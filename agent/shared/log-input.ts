import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { causeOf, UsageError } from "./exit";

/** Large reads cost fewer trips through the thread pool. */
const CHUNK_BYTES = 256 * 1024;

/** The bytes of a log that the user names; `-` is standard input. */
export async function* logBytes(file: string): AsyncGenerator<Uint8Array> {
  try {
    yield* (
      file === "-" ? process.stdin : createReadStream(file, { highWaterMark: CHUNK_BYTES })
    ) as AsyncIterable<Buffer>;
  } catch (error) {
    throw new UsageError(`cannot read ${file}: ${causeOf(error)}`);
  }
}

/** A small file that a person wrote: in UTF-8, unless a byte-order mark says UTF-16. */
export async function readText(file: string): Promise<string> {
  return legacyHookDecode(await buffer(logBytes(file))).replace(/\r(?!\n)/g, "\n");
}
