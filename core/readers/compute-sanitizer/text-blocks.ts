/** Gathers the lines that carry compute-sanitizer's marker into blocks, each a headline and what belongs to it. */
import { Draft, type Backlog } from "../common/draft";

/** The parts of a report, in the order that they are printed. */
export enum Part {
  Headline,
  At,
  Thread,
  Address,
  Nearest,
  DeviceFrame,
  HostHeading,
  HostFrame,
  /** A body line that may stand anywhere. */
  Other,
  Blank,
}

const OTHER_BODY =
  /^(?:and |(?:Read|Write) Thread |Current Value|Not written|These unused|[\d.]+% of |Uninitialized access |Invalid range |Barrier at 0x|The application may|\.\.\.$)/;

const ORDERED_BODY = /^(?:Host Frame:|in |at |by thread|Access |Address |and is |Device Frame:|Saved host)/;
const INDENTED = /^=+\s{3}/;

/** `text` is the line without its marker. The indent alone would do, had pasting into a web page not collapsed it. */
export function partOf(line: string, text: string): Part {
  if (text === "") return Part.Blank;
  if (!ORDERED_BODY.test(text)) return INDENTED.test(line) || OTHER_BODY.test(text) ? Part.Other : Part.Headline;
  switch (text[0]) {
    case "a":
      return text[1] === "t" ? Part.At : Part.Nearest;
    case "b":
      return Part.Thread;
    case "A":
      return Part.Address;
    case "D":
      return Part.DeviceFrame;
    case "S":
      return Part.HostHeading;
    default:
      return Part.HostFrame;
  }
}

export class Block {
  /** Each line from the marker on. */
  readonly draft: Draft;
  /** The last of the ordered parts that it has. */
  reached = Part.Headline;
  /** Whether a blank line has followed. More may still come: some reports hold blank lines. */
  ended = false;
  /** The test that was running when it began. */
  test: string | undefined;
  private inKernel = false;
  /** Made only when several blocks are open. */
  private index?: Index;

  constructor(backlog: Backlog) {
    this.draft = new Draft(backlog);
  }

  add(line: string, part: Part): void {
    this.draft.add(line, steadyPart(line, part));
    this.index?.lines.add(line);
    this.ended = false;
    if (part !== Part.Other && part > this.reached) this.reached = part;
    if (part === Part.At) this.inKernel = true;
  }

  /** How well a line would come next here, from 0 for not at all. Processes may share a log with no tags. */
  fit(line: string, part: Part): number {
    if (this.ended) return 0;
    if (part === Part.Other) return 1;
    const index = (this.index ??= indexOf(this.draft.lines));
    const inKernel = this.inKernel || index.hasDevicePart;
    if (!inKernel && this.reached === Part.Headline) {
      // Any other headline may be a lone remark, which must not take the next report's stack.
      if (part === Part.HostHeading && index.hasHostPartOnly) return Part.Blank;
      return Number(part === Part.At || part === Part.HostHeading);
    }
    if (part === Part.At) return this.reached === Part.Headline ? 2 : 0;
    if (part === Part.HostFrame && this.reached < Part.HostHeading) return 0;
    if (part < Part.HostHeading && !inKernel) return 0;
    // The fewer parts that would be skipped, the better.
    if (this.reached < part) return Part.Blank - (part - this.reached);
    const repeats = part === Part.DeviceFrame || part === Part.HostFrame;
    return (repeats || part === Part.Nearest) && !index.lines.has(line) ? 1 : 0;
  }
}

interface Index {
  lines: Set<string>;
  hasDevicePart: boolean;
  hasHostPartOnly: boolean;
}

function indexOf(lines: string[]): Index {
  const [headline = ""] = lines;
  return {
    lines: new Set(lines),
    hasDevicePart: /Invalid |Uninitialized |Barrier /.test(headline),
    hasHostPartOnly: /Program hit |Leaked |Host API |Unused |Use-/.test(headline),
  };
}

/** What differs between repeats. Never a PC, though racecheck prints those on the same lines. */
const VARYING_WORDS = [
  String.raw`\([\d,]{5,}\)(?: in block \([\d,]+\))?`,
  String.raw`0x(?<=(?:to|Address|__|allocation|(?:allocation|bytes|Access|zed access) at) 0x)[0-9a-f]+`,
  String.raw`is (?:[\d,]+ bytes? [a-z]+|inside) the nearest allocation at 0x[0-9a-f]+ of size [\d,]+`,
  String.raw`: (?<=Value : )-?\d+`,
  String.raw`\[\d+ hazards\]`,
  String.raw`\d(?<=Leaked \d)[\d,]*`,
];
/** A space that all share makes a search for them four times as quick. */
export const VARYING = new RegExp(` (?:${VARYING_WORDS.join("|")})`, "g");

function steadyPart(line: string, part: Part): string {
  const isFrame = part === Part.At || part === Part.DeviceFrame || part === Part.HostFrame;
  // No line holds a NUL.
  return isFrame || part === Part.HostHeading ? line : line.replace(VARYING, "\0");
}

/** More processes than this cannot be told apart in any case. */
const MOST_OPEN_BLOCKS = 64;

/** The blocks of one origin that may still grow. */
export class OpenBlocks {
  private blocks: Block[] = [];

  constructor(
    private readonly backlog: Backlog,
    private readonly onBlock: (block: Block) => void,
  ) {}

  start(): Block {
    while (this.blocks[0] && (this.blocks[0].ended || this.blocks.length >= MOST_OPEN_BLOCKS)) {
      this.onBlock(this.blocks.shift()!);
    }
    const block = new Block(this.backlog);
    this.blocks.push(block);
    return block;
  }

  /** The one block that is held, if a blank line has followed it. */
  onlyEnded(): Block | undefined {
    return this.blocks.length === 1 && this.blocks[0]?.ended ? this.blocks[0] : undefined;
  }

  /** Hands on every block, unless one is still open. */
  flushEnded(): boolean {
    if (this.blocks.length === 0) return true;
    if (!this.blocks.every((block) => block.ended)) return false;
    this.flush();
    return true;
  }

  /** The block that a body line belongs to; none if it begins a report whose headline is missing. */
  find(line: string, part: Part): Block | undefined {
    const last = this.blocks[this.blocks.length - 1];
    if (this.blocks.length > 1) {
      const fits = this.blocks.map((block) => block.fit(line, part));
      const best = Math.max(1, ...fits);
      // In a log whose blank lines were trimmed, only the newest block is really open.
      const found = this.blocks[best === 1 ? fits.lastIndexOf(best) : fits.indexOf(best)];
      if (found) return found;
    }
    return part === Part.At && last && (last.ended || last.reached >= Part.At) ? undefined : last;
  }

  /** A blank line ends the report that has come furthest. */
  endOne(): void {
    let furthest: Block | undefined;
    for (const block of this.blocks) {
      if (!block.ended && (!furthest || block.reached > furthest.reached)) furthest = block;
    }
    if (furthest) furthest.ended = true;
  }

  flush(): void {
    for (const block of this.blocks.splice(0)) this.onBlock(block);
  }
}
