/** Deals a log's lines out to the readers, and passes over whole reports that they have seen before. */
import { FIRST_STAMP, splitPrefix, type Line } from "@/core/text/prefixes";
import { PatternTree } from "./pattern-tree";
import type { Reader, Repeat } from "./reader";

const EQUALS = 61;

/** The text formats end a report with a line that ends in `=`, or in that and a space. */
function endOfStretch(text: string, start: number): number {
  for (let end = text.indexOf("\n", start); end >= 0; end = text.indexOf("\n", end + 1)) {
    if (end - start > 2 && (text.charCodeAt(end - 1) === EQUALS || text.charCodeAt(end - 2) === EQUALS)) return end;
  }
  return text.length;
}

/** Each origin's lines in a row, so that its reports are whole again. A line with no tag may be the rest of any. */
function sortedByOrigin(text: string): string {
  const byOrigin = new Map<string, string[]>();
  // Most lines have a prefix that an earlier one had, and as long as the last one's.
  const byPrefix = new Map<string, string[]>();
  let width = 0;
  for (const line of text.split("\n")) {
    let own = line.charCodeAt(width) === EQUALS ? byPrefix.get(line.slice(0, width)) : undefined;
    if (!own) {
      const { origin, text: rest } = splitPrefix(line);
      if (origin === "") return text;
      byOrigin.set(origin, (own = byOrigin.get(origin) ?? []));
      width = line.length - rest.length;
      byPrefix.set(line.slice(0, width), own);
    }
    own.push(line);
  }
  return [...byOrigin.values()].map((lines) => lines.join("\n")).join("\n");
}

interface Player {
  reader: Reader;
  known?: PatternTree<Repeat>;
}

/**
 * The text is cut into stretches that may each be one report. Once a reader has said that a stretch was exactly one
 * repeat, any text that differs from it only where repeats do is counted without its lines being read.
 */
export class Dealer {
  private readonly players: Player[];
  private lastTaker: Player | undefined;
  /** The last text's last stretch, which may be a repeat that the next text ends. */
  private held: string | undefined;
  /** Whether ranks have been seen to write their lines between each other's. */
  private isMixed = false;

  constructor(readers: readonly Reader[]) {
    this.players = readers.map((reader) => ({
      reader,
      known: reader.repeats && new PatternTree([FIRST_STAMP, reader.repeats.varying]),
    }));
  }

  /** Takes whole lines, with LF between them. */
  deal(lines: string): void {
    const given = this.held === undefined ? lines : `${this.held}\n${lines}`;
    const text = this.isMixed ? sortedByOrigin(given) : given;
    this.held = undefined;
    for (let start = 0; start <= text.length;) {
      const known = this.lastTaker?.known;
      const repeat = known?.find(text, start);
      if (repeat?.value()) {
        start = repeat.end + 1;
        continue;
      }
      const end = endOfStretch(text, start);
      // What has been held once starts the text, so nothing is held twice.
      if (known && start > 0 && end === text.length) this.held = text.slice(start);
      else this.dealStretch(text.slice(start, end));
      start = end + 1;
    }
  }

  end(): void {
    if (this.held !== undefined) this.dealStretch(this.held);
  }

  private dealStretch(stretch: string): void {
    if (stretch.includes("\n")) {
      const lines = stretch.split("\n").map((line) => this.dealLine(line));
      this.isMixed ||= lines.filter(({ origin }, i) => origin !== "" && origin !== lines[i - 1]?.origin).length > 3;
      const repeat = this.lastTaker?.reader.repeats?.madeOf(lines);
      if (repeat) this.lastTaker?.known?.add(stretch, repeat, stretch.length);
    } else {
      this.dealLine(stretch);
    }
  }

  private dealLine(physical: string): Line {
    const line = splitPrefix(physical);
    const reader = this.lastTaker?.reader;
    if (reader?.isPlainlyOwn?.(line) && reader.take(line)) return line;
    for (const player of this.players) {
      if (!player.reader.take(line)) continue;
      this.lastTaker = player;
      break;
    }
    return line;
  }
}
