import { createReadStream } from "node:fs";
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
