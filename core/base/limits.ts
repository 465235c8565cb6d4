/** What one log may hold. Each limit lies far above what tools print; see docs/reference/formats.md. */
import { formatNumber } from "./words";

const MIB = 2 ** 20;

/** In bytes, once unpacked. */
export const LARGEST_LOG = 64 * 1024 * MIB;
/** A log that was gzipped twice is an accident that happens; more is not. */
export const MOST_GZIP_LAYERS = 2;
/** Deflate spends 2 bits on 258 repeated bytes, and 5 more once what repeats is over 64 bytes long: 1,032× and 295×. */
export const MOST_EXPANSION = 500;
/** Up to this size a file may expand as it likes. */
export const HARMLESS_EXPANSION = 8 * MIB;

/** A longer line is skipped. */
export const LONGEST_LINE = 16 * MIB;
/** A line that has not ended by now never will. */
export const ENDLESS_LINE = 256 * MIB;

export const MOST_REPORT_LINES = 20_000;
/** XML takes up to eight lines for a frame. */
export const MOST_RECORD_LINES = 10 * MOST_REPORT_LINES;
/** For all the reports that are open at once. 500 frames of 100 KB each fit. */
export const MOST_REPORT_CHARS = 64 * MIB;
export const MOST_OPEN_LINES = 1_000_000;
/** The tool's own XML is 6 deep. */
export const DEEPEST_XML = 100;

const MOST_ORIGINS = 100_000;
export const MOST_SITES = 100_000;
export const MOST_TESTS_A_SITE = 1000;
/** The text of the first report of every site. */
export const MOST_KEPT_CHARS = 128 * MIB;

/** Input that is not read any further. What came before it stands. The message is a clause that names the limit. */
export class PastLimit extends Error {}

export const sizeInWords = (size: number): string =>
  size >= 1024 * MIB ? `${size / 1024 / MIB} GiB` : `${size / MIB} MiB`;

export function checkOrigins(count: number): void {
  if (count > MOST_ORIGINS) throw new PastLimit(`it has more than ${formatNumber(MOST_ORIGINS)} ranks or tests`);
}

/** A race of one access with several others is kept once for each of them. */
export function checkPairs({ accesses, raw }: { accesses: unknown[]; raw: string }): void {
  if (accesses.length > 2 && accesses.length * raw.length > MOST_REPORT_CHARS) {
    const ends = formatNumber(accesses.length);
    throw new PastLimit(`a race with ${ends} ends would take more than ${sizeInWords(MOST_REPORT_CHARS)}`);
  }
}

export function checkKept({ reports, chars }: { reports: number; chars: number }): void {
  if (reports > MOST_SITES) throw new PastLimit(`it has more than ${formatNumber(MOST_SITES)} distinct reports`);
  if (chars > MOST_KEPT_CHARS) throw new PastLimit(`its distinct reports exceed ${sizeInWords(MOST_KEPT_CHARS)}`);
}
