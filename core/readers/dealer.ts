/** Deals a log's lines out to the readers, and passes over whole reports that they have seen before. */
import { splitPrefix, withoutStamps, type Line } from "../text/prefixes";
import type { Reader, Repeat, Repeats } from "./reader";
import { masked, RepeatCache } from "./repeat-cache";

const EQUALS = 61;
/** After this many stretches in a row that were no repeat, as when ranks mix their lines, none is looked up. */
const PATIENCE = 3;

/** The text formats end a report with a line that ends in `=`, or in that and a space. */
function endOfStretch(text: string, start: number): number {
  for (let end = text.indexOf("\n", start); end >= 0; end = text.indexOf("\n", end + 1)) {
    if (end - start > 2 && (text.charCodeAt(end - 1) === EQUALS || text.charCodeAt(end - 2) === EQUALS)) return end;
  }
  return text.length;
}

const keyOf = (stretch: string, { varying }: Repeats): string => masked(withoutStamps(stretch), varying);

/**
 * The text is cut into stretches that may each be one report. Once a reader has said that a stretch was exactly one
 * repeat, any stretch that differs from it only where repeats do is counted without its lines being read.
 */
export class Dealer {
  private readonly known = new RepeatCache<Repeat>();
  private lastTaker: Reader | undefined;
  private misses = 0;

  constructor(private readonly readers: readonly Reader[]) {}

  /** Takes whole lines, with LF between them. */
  deal(text: string): void {
    for (let start = 0; start <= text.length;) {
      const end = endOfStretch(text, start);
      const stretch = text.slice(start, end);
      if (!stretch.includes("\n")) this.dealLine(stretch);
      else if (!this.countRepeat(stretch)) this.dealStretch(stretch);
      start = end + 1;
    }
  }

  private countRepeat(stretch: string): boolean {
    const repeats = this.lastTaker?.repeats;
    if (!repeats || this.misses >= PATIENCE) return false;
    if (!this.known.get(keyOf(stretch, repeats))?.()) return false;
    this.misses = 0;
    return true;
  }

  private dealStretch(stretch: string): void {
    const lines = stretch.split("\n").map((line) => this.dealLine(line));
    const repeats = this.lastTaker?.repeats;
    const repeat = repeats?.madeOf(lines);
    if (repeats && repeat) this.known.set(keyOf(stretch, repeats), repeat, stretch.length);
    this.misses = repeat ? 0 : this.misses + 1;
  }

  private dealLine(physical: string): Line {
    const line = splitPrefix(physical);
    for (const reader of this.readers) {
      if (!reader.take(line)) continue;
      this.lastTaker = reader;
      break;
    }
    return line;
  }
}
