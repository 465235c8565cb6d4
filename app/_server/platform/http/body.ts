import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { within } from "../pace";
import { parseJsonBody } from "./json";
import { Refusal } from "./refusal";

const MIB = 2 ** 20;

export interface BodyLimit {
  /** For JSON it holds before and after decompression. */
  bytes: number;
  /** The longest that the sender may be silent. */
  patienceMs: number;
}

export const BODY_LIMITS = {
  small: { bytes: MIB, patienceMs: 60_000 },
  upload: { bytes: 256 * MIB, patienceMs: 60_000 },
  // A log may be piped from a program that is still running, so it may be silent for all the hour that a request has.
  log: { bytes: 16 * 1024 * MIB, patienceMs: 60 * 60_000 },
} satisfies Record<string, BodyLimit>;

/** Each byte wins back this much patience, so a trickle of under 100 bytes a second runs out of it too. */
const MS_A_BYTE = 10;

const tooLarge = ({ bytes }: BodyLimit): Refusal =>
  new Refusal("too-large", `the body is larger than ${bytes / MIB} MiB`);

/** A request's bytes as they arrive, still compressed if they were sent so. Its headers are checked at once. */
export function streamBody(request: Request, limit: BodyLimit): AsyncGenerator<Uint8Array> {
  isGzipped(request);
  if (Number(request.headers.get("content-length")) > limit.bytes) throw tooLarge(limit);
  return chunksOf(request, limit);
}

async function* chunksOf(request: Request, limit: BodyLimit): AsyncGenerator<Uint8Array> {
  const { body } = request;
  if (!body) return;
  // Cancelling the stream would close the connection before a refusal could be sent, so it is only left unread.
  const reader = body.getReader();
  let size = 0;
  for (let patienceMs = limit.patienceMs; ;) {
    const askedAt = performance.now();
    const read = await within(patienceMs, reader.read());
    if (!read) throw new Refusal("too-slow", `the body stopped, or all but stopped, after ${size} bytes`);
    if (read.done) break;
    size += read.value.length;
    if (size > limit.bytes) throw tooLarge(limit);
    patienceMs += read.value.length * MS_A_BYTE - (performance.now() - askedAt);
    patienceMs = Math.min(patienceMs, limit.patienceMs);
    yield read.value;
  }
  await checks.get(request)?.();
}

const checks = new WeakMap<Request, () => Promise<unknown>>();

/** The check runs once the whole body has arrived, and whatever reads the body throws what it throws. */
export function checkAfterBody(request: Request, check: () => Promise<unknown>): void {
  checks.set(request, check);
}

async function readSmall(request: Request): Promise<Buffer> {
  const limit = BODY_LIMITS.small;
  const bytes = await buffer(streamBody(request, limit));
  return isGzipped(request) ? decompress(bytes, limit) : bytes;
}

export async function readText(request: Request): Promise<string> {
  return new TextDecoder().decode(await readSmall(request));
}

export async function readJson(request: Request): Promise<unknown> {
  return parseJsonBody(await readSmall(request));
}

/** Refuses any other encoding. */
export function isGzipped(request: Request): boolean {
  const encoding = request.headers.get("content-encoding")?.toLowerCase() ?? "identity";
  if (encoding === "gzip" || encoding === "identity") return encoding === "gzip";
  throw new Refusal("unsupported-encoding", `Content-Encoding must be gzip or absent, not "${encoding}"`);
}

export async function decompress(bytes: Uint8Array, limit: BodyLimit): Promise<Buffer> {
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: limit.bytes, chunkSize: MIB / 4 });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code === "ERR_BUFFER_TOO_LARGE"
      ? tooLarge(limit)
      : new Refusal("invalid", `the body is not gzip: ${message}`);
  }
}
