/** Deals a log's lines out to the readers, and passes over whole reports that they have seen before. */
import { FIRST_STAMP, splitPrefix, type Line } from "@/core/text/prefixes";
import { splitByOrigin } from "./mixed-ranks";
import { PatternTree } from "./pattern-tree";
import type { Reader, Repeat } from "./reader";

const [EQUALS, GREATER_THAN] = [61, 62];
const END_OF_RECORD = "</record>";

/** The text formats end a report with a line that ends in `=`, or in that and a space, and XML with its tag. */
function endOfStretch(text: string, start: number): number {
  for (let end = text.indexOf("\n", start); end >= 0; end = text.indexOf("\n", end + 1)) {
    if (end - start <= 2) continue;
    const last = text.charCodeAt(end - 1);
    if (last === EQUALS || text.charCodeAt(end - 2) === EQUALS) return end;
    if (last === GREATER_THAN && text.endsWith(END_OF_RECORD, end)) return end;
  }
  return text.length;
}

/** The methods are bound, since looking one up among so many classes is slow. */
interface Player extends Pick<Reader, "take" | "isPlainlyOwn"> {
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
  /** The last stretch of the last text, or of each of its ranks. It may be a repeat that the next text ends. */
  private readonly held: string[] = [];
  /** Whether ranks have been seen to write their lines between each other's. */
  private isMixed = false;

  constructor(readers: readonly Reader[]) {
    this.players = readers.map((reader) => ({
      reader,
      take: reader.take.bind(reader),
      isPlainlyOwn: reader.isPlainlyOwn?.bind(reader),
      known: reader.repeats && new PatternTree([FIRST_STAMP, reader.repeats.varying]),
    }));
  }

  /** Takes whole lines, with LF between them. */
  deal(lines: string): void {
    const text = [...this.held.splice(0), lines].join("\n");
    for (const part of this.isMixed ? splitByOrigin(text) : [text]) this.dealText(part);
  }

  private dealText(text: string): void {
    for (let start = 0; start <= text.length;) {
      const known = this.lastTaker?.known;
      const repeat = known?.find(text, start);
      if (repeat?.value()) {
        start = repeat.end + 1;
        continue;
      }
      const end = endOfStretch(text, start);
      // What has been held once starts the text, so nothing is held twice.
      if (known && start > 0 && end === text.length) this.held.push(text.slice(start));
      else this.dealStretch(text.slice(start, end));
      start = end + 1;
    }
  }

  end(): void {
    for (const stretch of this.held) this.dealStretch(stretch);
  }

  /** A stretch between two repeats is a line or two, for which `split` would take as long as all the readers. */
  private dealStretch(stretch: string): void {
    const lines: Line[] = [];
    let turns = 0;
    let taker: Player | undefined;
    for (let start = 0, origin = ""; start <= stretch.length;) {
      const end = stretch.indexOf("\n", start);
      const line = splitPrefix(stretch.slice(start, end < 0 ? undefined : end));
      if (line.origin !== origin && line.origin !== "") turns++;
      ({ origin } = line);
      start += line.whole.length + 1;
      lines.push(line);
      taker = this.dealLine(line);
    }
    this.isMixed ||= turns > 3;
    const repeat = lines.length > 1 && taker?.reader.repeats?.madeOf(lines);
    if (repeat) taker?.known?.add(stretch, repeat, stretch.length);
  }

  /** Gives the one that took it. */
  private dealLine(line: Line): Player | undefined {
    const { lastTaker } = this;
    if (lastTaker?.isPlainlyOwn?.(line) && lastTaker.take(line)) return lastTaker;
    for (const player of this.players) if (player.take(line)) return (this.lastTaker = player);
    return undefined;
  }
}
