import { isAscii, isUtf8 } from "node:buffer";
import { Readable, pipeline } from "node:stream";
import { createGunzip, type Gunzip } from "node:zlib";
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

/** Enough to tell an encoding by, even behind a short first line. */
const SNIFFED_BYTES = 512;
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

function encodingOf(head: Buffer): string {
  if (head[0] === 0xff && head[1] === 0xfe) return "utf-16le";
  if (head[0] === 0xfe && head[1] === 0xff) return "utf-16be";
  // Without a byte-order mark, ASCII in UTF-16 shows as a zero in every other byte.
  const zeros = (parity: number): number => head.filter((byte, i) => byte === 0 && i % 2 === parity).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (Math.abs(even - odd) < head.length / 4 || head.length === 0) return "utf-8";
  return odd > even ? "utf-16le" : "utf-16be";
}

/** Decodes whole lines as UTF-8, and any line that is not as Latin-1, in which older Windows tools write paths. */
function decodeLines(bytes: Buffer): string {
  if (isAscii(bytes)) return bytes.toString("latin1");
  if (isUtf8(bytes)) return bytes.toString("utf8");
  return bytes.toString("latin1").replace(/[^\r\n]+/g, (line) => {
    const own = Buffer.from(line, "latin1");
    return isUtf8(own) ? own.toString("utf8") : line;
  });
}

/** How many of the last bytes may be the start of a character that the next chunk ends. */
function unfinishedBytes(bytes: Buffer): number {
  for (let back = 1; back <= 3; back++) {
    const byte = bytes[bytes.length - back] ?? 0;
    if (byte < 0x80) break;
    if (byte >= 0xc0) return back;
  }
  return 0;
}

async function* decode8(source: AsyncIterable<Uint8Array>): AsyncIterable<string> {
  let held: Buffer = Buffer.alloc(0);
  for await (const chunk of source) {
    const bytes = held.length
      ? Buffer.concat([held, chunk])
      : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    const end = bytes.length - unfinishedBytes(bytes);
    held = Buffer.from(bytes.subarray(end));
    yield decodeLines(bytes.subarray(0, end));
  }
  yield decodeLines(held);
}

async function* decode16(source: AsyncIterable<Uint8Array>, encoding: string): AsyncIterable<string> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of source) yield decoder.decode(chunk, { stream: true });
}

/** The text of a log, whether it is gzipped or not, in UTF-8, UTF-16 or Latin-1. */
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
    const encoding = encodingOf(head);
    yield* encoding === "utf-8" ? decode8(bytes) : decode16(bytes, encoding);
  } finally {
    // Closes a file that is left half read. A source that has stalled must not hold up the answer.
    file.return(undefined).catch(() => {});
  }
}
