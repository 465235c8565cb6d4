import { randomUUID } from "node:crypto";
import { createReadStream, rmSync } from "node:fs";
import { mkdir, open, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";

/** At most `length` bytes of a file. */
export const readPart = (file: string, start: number, length: number): Promise<Buffer> =>
  buffer(createReadStream(file, { start, end: start + length - 1 }));

/** Writes a file that only its owner may read. It appears whole, and once this returns it survives a power cut. */
export async function writeWhole(file: string, content: string | Buffer | Readable): Promise<void> {
  const draft = join(dirname(file), `.${basename(file)}.${randomUUID()}.part`);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const discard = (): void => rmSync(draft, { force: true });
  process.once("exit", discard);
  try {
    await writeFile(draft, content, { flag: "wx", mode: 0o600, flush: true });
    await rename(draft, file);
  } finally {
    process.off("exit", discard);
    discard();
  }
  const folder = await open(dirname(file));
  // Some network file systems cannot sync a directory; the file is in place all the same.
  await folder.sync().catch(() => undefined);
  await folder.close();
}
