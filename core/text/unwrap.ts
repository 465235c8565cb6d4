import type { Line } from "./prefixes";

/** Terminals and mail programs wrap at these columns. */
const USUAL_WIDTHS: ReadonlySet<number> = new Set([60, 64, 70, 72, 76, 78, 79, 80, 100, 120, 132, 160, 200]);
export const isUsualWidth = (width: number): boolean => USUAL_WIDTHS.has(width);
/** Only a stack frame's tail holds these, never a program's own output. */
const FRAME_TAIL = /\[0x[0-9a-f]+\]|\+0x[0-9a-f]+|\bin \S+:\d+$|hazards?\]$|BuildId: /;

/** A symbol of 100 KB that is wrapped at 60 columns fits. */
const MOST_PIECES = 2000;
const LONGEST_REST = 1 << 20;

/** A line of a report, and the unmarked lines that followed it: its own wrapped rest, or the program's output. */
export class Wrapped {
  /** Absent until there is one, which for most lines is never. */
  pieces: string[] | undefined;
  private size = 0;

  /** `width` is the head's length on the screen, prefix and all. */
  constructor(
    readonly head: string,
    readonly width: number,
  ) {}

  /** False once more has followed than can be the rest of a line. */
  add(piece: string): boolean {
    this.size += piece.length;
    if (this.size > LONGEST_REST || this.pieces?.length === MOST_PIECES) return false;
    (this.pieces ??= []).push(piece);
    return true;
  }
}

/** Puts wrapped lines together again, and leaves out a program's output that fell between a report's lines. */
export class Unwrapper {
  private longest = 0;
  private wrapWidth = 0;

  /** `isWhole` says whether a line ends as such a line should. */
  constructor(private readonly isWhole: (line: string) => boolean) {}

  /** To be told the length of each of the tool's lines: none is longer than the width that they are wrapped at. */
  measure(width: number): void {
    if (width > this.longest) this.longest = width;
  }

  join({ head, width, pieces = [] }: Wrapped): string {
    const atEdge = width >= this.longest && (width === this.wrapWidth || USUAL_WIDTHS.has(width));
    const full = pieces.findIndex((piece) => piece.length !== width);
    const cutAtColumn = pieces.slice(0, full < 0 ? undefined : full + 1);
    const wasWhole = this.isWhole(head.trimEnd());

    const attempts: [string, string[]][] = [["", cutAtColumn]];
    // A line broken at a space may have lost that space.
    for (const count of countsToTry(pieces)) attempts.push([" ", pieces.slice(0, count)], ["", pieces.slice(0, count)]);
    if (!atEdge && cutAtColumn.length < 2) attempts.push(...attempts.splice(0, 1));

    for (const [glue, used] of attempts) {
      const joined = glued(head, used, glue).trimEnd();
      const isRest = !wasWhole || FRAME_TAIL.test(used.join("")) || (atEdge && glue === "");
      if (!isRest || !this.isWhole(joined)) continue;
      if (glue === "" && !head.endsWith(" ")) this.wrapWidth = width;
      return joined;
    }
    return head.trimEnd();
  }
}

function glued(head: string, pieces: string[], glue: string): string {
  let text = head;
  let hasSpace = head.endsWith(" ");
  for (const piece of pieces) {
    text += hasSpace ? piece : glue + piece;
    hasSpace = piece === "" || piece.endsWith(" ");
  }
  return text;
}

/** The rest of a frame ends with the last piece that looks like one; the rest of any other line is short. */
function countsToTry(pieces: string[]): number[] {
  const tail = pieces.findLastIndex((piece) => FRAME_TAIL.test(piece)) + 1;
  return [...new Set([tail, tail + 1, 1, 2, 3, pieces.length])].filter((count) => count > 0 && count <= pieces.length);
}

const MOST_LOOKBACK = 64;
/** A line that is shorter or longer was not broken by wrapping. */
const [SHORTEST_PIECE, LONGEST_PIECE] = [16, 400];
/** More than the words that announce a report. */
const SEAM = 24;

/** One way to read a line: by itself, or as the end of one that began `joined` lines above, at `from`. */
export interface Rejoined {
  text: string;
  from: Line;
  joined: number;
}

/** The latest lines of the program's own, for a report whose telling words come late in a line that may be wrapped. */
export class Lookback {
  private lines: Line[] = [];

  add(line: Line): void {
    const { length } = line.whole;
    if (length < SHORTEST_PIECE || length > LONGEST_PIECE) return this.clear();
    if (this.lines.push(line) === 2 * MOST_LOOKBACK) this.lines = this.lines.slice(MOST_LOOKBACK);
  }

  clear(): void {
    if (this.lines.length > 0) this.lines = [];
  }

  /** The line's text, after the end of the line above if that may have been cut in the middle of a word. */
  withSeam({ text, whole }: Line): string {
    const above = this.lines[this.lines.length - 1]?.whole;
    return above !== undefined && isUsualWidth(above.length) ? above.slice(-SEAM) + whole : text;
  }

  /** The likeliest first. */
  *readings(line: Line): Iterable<Rejoined> {
    const lines = this.lines.slice(-MOST_LOOKBACK);
    const rejoined = (joined: number, glue: string): Rejoined => {
      const [from = line, ...rest] = [...lines.slice(lines.length - joined), line];
      return {
        text: glued(
          from.text,
          rest.map(({ whole }) => whole),
          glue,
        ),
        from,
        joined,
      };
    };
    const width = lines.at(-1)?.whole.length ?? 0;
    const isPiece = line.whole.length <= LONGEST_PIECE;
    const full = lines.length - 1 - lines.findLastIndex(({ whole }) => whole.length !== width);
    if (isUsualWidth(width) && line.whole.length <= width) for (let n = full; n > 0; n--) yield rejoined(n, "");
    yield rejoined(0, "");
    for (let n = 1; isPiece && n <= lines.length; n++) yield rejoined(n, " ");
  }
}
