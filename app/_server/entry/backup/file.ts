// A backup is gzipped JSON, a value a line: the header, then each table's heading and its rows, then a checksum of all
// the lines before. A row is an array of PostgreSQL's own text for each value, so nothing is rounded or reordered.
import { createHash } from "node:crypto";
import { pipeline, type Readable } from "node:stream";
import { createGunzip, createGzip } from "node:zlib";
import { z } from "zod";
import { parseJson } from "@/core/base/json";

const FORMAT = "raceboard-backup";
const VERSION = 1;
const NEWLINE = 0x0a;
const OPEN_BRACKET = 0x5b;

const versionSchema = z.object({ format: z.literal(FORMAT), version: z.int() });
const headerSchema = z.object({
  createdAt: z.iso.datetime(),
  migrations: z.array(z.string()),
  /** Each one's last value, and whether that was drawn. */
  sequences: z.array(z.object({ name: z.string(), value: z.string(), isCalled: z.boolean() })),
});
const headingSchema = z.object({ table: z.string(), columns: z.array(z.string()) });
const checksumSchema = z.object({ sha256: z.string() });

export type Header = z.infer<typeof headerSchema>;
export type Heading = z.infer<typeof headingSchema>;
/** A heading, or rows of the table that the last heading named, each as its line of JSON. */
export type Entry = Heading | string[];

const lineOf = (value: object): string => `${JSON.stringify(value)}\n`;

/** The file's bytes. */
export function encodeBackup(header: Header, entries: AsyncIterable<Entry>): Readable {
  async function* text(): AsyncGenerator<string> {
    const first = lineOf({ format: FORMAT, version: VERSION, ...header });
    const hash = createHash("sha256").update(first);
    yield first;
    for await (const entry of entries) {
      const lines = Array.isArray(entry) ? `${entry.join("\n")}\n` : lineOf(entry);
      hash.update(lines);
      yield lines;
    }
    yield lineOf({ sha256: hash.digest("hex") });
  }
  // A failure reaches the reader through the last stream.
  return pipeline(text, createGzip(), () => {});
}

/** The file is not what `encodeBackup` wrote. */
export class DamagedBackup extends Error {
  constructor(how: string) {
    super(`the backup is cut short or damaged (${how})`);
  }
}

export interface OpenBackup {
  header: Header;
  /** Throws `DamagedBackup` at its end at the latest, so what it gives is to be trusted only then. */
  entries: AsyncGenerator<Entry>;
}

export async function decodeBackup(bytes: Readable): Promise<OpenBackup> {
  const lines = linesOf(bytes);
  const first = await lines.next();
  const line = first.done ? Buffer.alloc(0) : first.value;
  const version = versionSchema.safeParse(parseJson(line.toString())).data?.version;
  if (version === undefined) throw new Error("this is not a file that `raceboard backup` wrote");
  if (version > VERSION) {
    throw new Error(`the backup was written by a newer Raceboard (its format is ${version}). Upgrade this one`);
  }
  const header = headerSchema.safeParse(parseJson(line.toString())).data;
  if (!header) throw new DamagedBackup("its header cannot be read");
  return { header, entries: entriesOf(line, lines) };
}

/** Bounds the memory that one statement takes in the database. */
export const BATCH_BYTES = 2 * 2 ** 20;

async function* entriesOf(header: Buffer, lines: AsyncIterable<Buffer>): AsyncGenerator<Entry> {
  const hash = createHash("sha256").update(header);
  let rows: string[] = [];
  let size = 0;
  let isWhole = false;
  for await (const line of lines) {
    if (isWhole) throw new DamagedBackup("there is more after its checksum");
    const isRow = line[0] === OPEN_BRACKET;
    if (rows.length > 0 && (!isRow || size >= BATCH_BYTES)) {
      yield rows;
      [rows, size] = [[], 0];
    }
    if (isRow) {
      rows.push(line.toString());
      size += line.length;
    } else {
      const value = headingSchema.or(checksumSchema).safeParse(parseJson(line.toString())).data;
      if (!value) throw new DamagedBackup("a line cannot be read");
      if ("table" in value) yield value;
      else if (value.sha256 === hash.copy().digest("hex")) isWhole = true;
      else throw new DamagedBackup("its checksum does not match");
    }
    hash.update(line);
  }
  if (!isWhole) throw new DamagedBackup("it ends before its checksum");
}

/** Each with its newline. Not Node's readline, which also splits at characters that JSON leaves in strings. */
async function* linesOf(bytes: Readable): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = [];
  let isEmpty = true;
  try {
    for await (const chunk of pipeline(bytes, createGunzip(), () => {}) as AsyncIterable<Buffer>) {
      isEmpty = false;
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start) + 1) > 0; start = end) {
        yield Buffer.concat([...pieces, chunk.subarray(start, end)]);
        pieces = [];
      }
      pieces.push(chunk.subarray(start));
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith("Z_")) throw new Error(`cannot read the backup: ${message}`, { cause: error });
    // Not gzip at all, which the caller tells by there being no header.
    if (isEmpty && message === "incorrect header check") return;
    throw new DamagedBackup(message);
  }
  if (pieces.some(({ length }) => length > 0)) yield Buffer.concat(pieces);
}
