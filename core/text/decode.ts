import { Readable, pipeline } from "node:stream";
import { createGunzip, type Gunzip } from "node:zlib";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import {
  HARMLESS_EXPANSION,
  LARGEST_LOG,
  MOST_EXPANSION,
  MOST_GZIP_LAYERS,
  PastLimit,
  sizeInWords,
} from "../base/limits";

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** A compressed log that is cut short or corrupt. What came before the damage has been read. */
export class DamagedLog extends Error {}

/** Enough for gzip's mark, or for a byte-order mark. */
const SNIFFED_BYTES = 3;
/** However large the caller's chunks are, no string made of one is larger than this. */
const LARGEST_CHUNK = 1 << 18;

/** Tells `onSize` how many bytes have come so far, before it hands them on. */
async function* measured(source: Bytes, onSize?: (size: number) => void): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of source) {
    for (let at = 0; at < chunk.length; at += LARGEST_CHUNK) {
      const piece = chunk.subarray(at, at + LARGEST_CHUNK);
      size += piece.length;
      if (size > LARGEST_LOG) throw new PastLimit(`it is larger than ${sizeInWords(LARGEST_LOG)}`);
      onSize?.(size);
      yield piece;
    }
  }
}

async function peek(chunks: AsyncGenerator<Uint8Array>): Promise<[Buffer, AsyncIterable<Uint8Array>]> {
  let head = Buffer.alloc(0);
  while (head.length < SNIFFED_BYTES) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): AsyncIterable<Uint8Array> {
    yield head;
    yield* chunks;
  }
  return [head.subarray(0, SNIFFED_BYTES), whole()];
}

async function* gunzip(source: AsyncIterable<Uint8Array>, inflater: Gunzip): AsyncIterable<Uint8Array> {
  const inflated = pipeline(Readable.from(source), inflater, () => {});
  try {
    yield* inflated as AsyncIterable<Buffer>;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code?.startsWith("Z_") ? new DamagedLog(message) : error;
  }
}

/** The text of a log, gzipped or not. It is in UTF-8, unless a byte-order mark says UTF-16. */
export async function* decodeLog(source: Bytes): AsyncIterable<string> {
  let outermost: Gunzip | undefined;
  const checkExpansion = (unpacked: number): void => {
    // What has been inflated, not what has been read: the streams read megabytes ahead.
    const packed = outermost?.bytesWritten ?? 0;
    if (unpacked <= Math.max(HARMLESS_EXPANSION, packed * MOST_EXPANSION)) return;
    throw new PastLimit(`it unpacks to over ${MOST_EXPANSION} times its size. If it is a real log, unpack it first`);
  };
  const file = measured(source);
  try {
    let [head, bytes] = await peek(file);
    for (let layers = 1; head[0] === 0x1f && head[1] === 0x8b; layers++) {
      if (layers > MOST_GZIP_LAYERS) throw new PastLimit(`it is gzipped more than ${MOST_GZIP_LAYERS} times over`);
      const inflater = createGunzip({ chunkSize: 1 << 16 });
      outermost ??= inflater;
      [head, bytes] = await peek(measured(gunzip(bytes, inflater), checkExpansion));
    }
    const decoder = new TextDecoder(getBOMEncoding(head) ?? "utf-8");
    for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
    yield decoder.decode();
  } finally {
    // Closes a file that is left half read. A source that has stalled must not hold up the answer.
    file.return(undefined).catch(() => {});
  }
}
