/** Takes off what terminals, CI systems and launchers put around a program's lines. */
import { copyOf, endOf } from "./lines";

/* eslint-disable no-control-regex -- escape sequences are what is being removed */
/** Colours and cursor moves, also with the escape character spelled out as pasting leaves it; titles and links. */
const ESCAPES =
  /(?:\x1b|\^\[|\u241b|\ufffd)\[[0-9;?]{0,32}[A-Za-z]|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\x1b\(B|[\0\ufeff\u200b]/g;
/* eslint-enable no-control-regex */

/** Each escape starts with one of these. Looking for them is much quicker than the pattern, and most logs have none. */
const ESCAPE_STARTS = ["\x1b", "^[", "\u241b", "\ufffd", "\0", "\ufeff", "\u200b"];

/** For any number of whole lines. */
export function withoutEscapes(text: string): string {
  const plain = ESCAPE_STARTS.some((start) => text.includes(start)) ? text.replace(ESCAPES, "") : text;
  return plain.includes("\u00a0") ? plain.replaceAll("\u00a0", " ") : plain;
}

const TIME = String.raw`(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?`;

/** Differs from line to line, and says nothing of who wrote it. */
const STAMPS = [
  String.raw`\[${TIME}\]`,
  // GitLab and container runtimes follow the time with the stream.
  String.raw`${TIME}(?: \d\d[OE]\+?| std(?:out|err) [FP])?`,
  String.raw`\[ *\d+\.\d+\]`,
  // Docker's build step and its clock.
  String.raw`#\d+ \d+\.\d+(?= )`,
  String.raw`##\[\w+\]`,
  // Quoted in Markdown or mail.
  ">",
];

/** Names the rank, test or container that wrote the line. */
const TAGS = [
  // Open MPI's --tag-output.
  String.raw`(\[[\w.@-]+, ?\d+\])(?:\[[^\]]{1,80}\])?<std(?:out|err)>:`,
  // MPICH, torchrun, pytest-xdist, kubectl.
  String.raw`(\[(?:[A-Za-z]{1,12}[ _]?)?\d+\]|\[pod/[^\]]{1,200}\]):?`,
  // ctest, srun --label, MSBuild.
  String.raw` {0,5}(\d{1,6})(?::(?= |$)|>)`,
  // Docker Compose.
  String.raw`([\w.-]{1,80}[-_]\d+) {1,40}\|`,
  // Ray, vLLM.
  String.raw`\([\w .]{0,60}(pid=\d+)[^)]{0,60}\)`,
  // pdsh, PBS.
  String.raw`([a-z][\w.-]{0,60}\d(?: \d+)?):(?= |$)`,
];

const STAMP = new RegExp(`(?:${STAMPS.join("|")}) ?`, "y");
const TAG = new RegExp(`(?:${TAGS.join("|")}) ?`, "y");
/** The stamp that a line begins with, in a text of many lines. */
export const FIRST_STAMP = new RegExp(`(?<![^\n])(?:${STAMPS.join("|")})`);
const MOST_PREFIXES = 8;

export interface Line {
  /** With its prefix. The rest of a wrapped line may only look as if it had one. */
  whole: string;
  text: string;
  /** Tells the lines of one process from another's in a shared log; empty if nothing does. */
  origin: string;
}

const [SPACE, ZERO, NINE, EQUALS] = [32, 48, 57, 61];

/** False for the bare lines of the tools themselves. Of the prefixes, only a rank's number may be padded. */
function mayHavePrefix(line: string, start: number): boolean {
  for (let at = start; at < line.length; at++) {
    const code = line.charCodeAt(at);
    if (code !== SPACE) return at === start ? code !== EQUALS : code >= ZERO && code <= NINE;
  }
  return false;
}

const MOST_KNOWN_TAGS = 20_000;
/** A log has few tags and many lines, and a lookup is cheaper than a match with groups. */
const knownTags = new Map<string, string>();

function nameIn(tag: string): string {
  let name = knownTags.get(tag);
  if (name === undefined) {
    if (knownTags.size >= MOST_KNOWN_TAGS) knownTags.clear();
    const own = copyOf(tag);
    TAG.lastIndex = 0;
    name = TAG.exec(own)?.slice(1).find(Boolean) ?? own;
    knownTags.set(own, name);
  }
  return name;
}

export function splitPrefix(line: string): Line {
  let origin = "";
  let start = 0;
  for (let n = 0; n < MOST_PREFIXES && mayHavePrefix(line, start); n++) {
    const stampEnd = endOf(STAMP, line, start);
    const end = stampEnd || endOf(TAG, line, start);
    if (end === 0) break;
    if (stampEnd === 0) origin = (origin && `${origin} `) + nameIn(line.slice(start, end));
    start = end;
  }
  return { whole: line, text: start === 0 ? line : line.slice(start), origin };
}

/** Whether an origin is another with one more tag. */
export const isTagOf = (outer: string, origin: string): boolean =>
  outer === "" ? origin !== "" : origin.startsWith(`${outer} `);
