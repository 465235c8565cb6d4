import { stat } from "node:fs/promises";
import { stripVTControlCharacters } from "node:util";
import { readPart } from "../files";
import type { Output } from "./ending";
import type { Secrets } from "../secrets/secrets";

/** Read before the part that is kept, so that a secret which the cut would halve is still recognized. */
const MARGIN_BYTES = 8192;

async function tailOf(path: string, length: number, secrets: Secrets): Promise<string> {
  const bytes = length + MARGIN_BYTES;
  const position = Math.max(0, (await stat(path)).size - bytes);
  const whole = secrets.inText(stripVTControlCharacters((await readPart(path, position, bytes)).toString()));
  if (position === 0 && whole.length <= length) return whole;
  const text = whole.slice(-length);
  // A line cut at its start gives way to the mark, unless it is all there is.
  return `…${text.slice(Math.max(1, text.slice(0, -1).indexOf("\n")))}`;
}

/** The end of what a process printed on each stream, without secrets, in at most `length` characters each. */
export async function readTails(output: Output, length: number, secrets: Secrets): Promise<Output> {
  const [stdout, stderr] = await Promise.all([
    tailOf(output.stdout, length, secrets),
    tailOf(output.stderr, length, secrets),
  ]);
  return { stdout, stderr };
}
