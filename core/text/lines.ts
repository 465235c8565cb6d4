import { ENDLESS_LINE, LONGEST_LINE, PastLimit, sizeInWords } from "../base/limits";

export interface LineHandler {
  /** One or more whole lines, with LF between them. */
  lines(text: string): void;
  /** A line was too long to be read. */
  skipped(): void;
}

/** A slice would keep alive the whole chunk of the log that it was cut from. */
export const copyOf = (text: string): string => structuredClone(text);

/** Where a sticky pattern's match that begins at `start` ends, or 0. */
export function endOf(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : 0;
}

/** Terminals over SSH double the CR. */
function withUnixEnds(text: string): string {
  if (!text.includes("\r")) return text;
  // This is twice as quick as the pattern, and enough for a file from Windows.
  const plain = text.split("\r\n").join("\n");
  return plain.includes("\r") ? text.replace(/\r{1,2}\n|\r/g, "\n") : plain;
}

/** Gathers chunks of text, each shorter than the longest line, into lines that end at LF, CRLF or a lone CR. */
export class LineGatherer {
  /** The unfinished line, unless it is too long, and its length even so. */
  private rest = "";
  private restLength = 0;
  /** The LF that belongs to a last CR may be in the next chunk. */
  private heldReturns = "";

  constructor(private readonly handler: LineHandler) {}

  write(chunk: string): void {
    const given = this.heldReturns + chunk;
    this.heldReturns = given.endsWith("\r\r") ? "\r\r" : given.endsWith("\r") ? "\r" : "";
    const text = withUnixEnds(given.slice(0, given.length - this.heldReturns.length));
    const [first, last] = [text.indexOf("\n"), text.lastIndexOf("\n")];
    if (first < 0) return this.extend(text);

    const tooLong = this.restLength + first > LONGEST_LINE;
    const lines = tooLong ? text.slice(first, last) : this.rest + text.slice(0, last);
    this.rest = text.slice(last + 1);
    this.restLength = this.rest.length;
    if (tooLong) this.handler.skipped();
    this.handler.lines(lines);
  }

  private extend(text: string): void {
    this.restLength += text.length;
    if (this.restLength > ENDLESS_LINE) throw new PastLimit(`a line has no end after ${sizeInWords(ENDLESS_LINE)}`);
    this.rest = this.restLength > LONGEST_LINE ? "" : this.rest + text;
  }

  end(): void {
    if (this.restLength > 0 || this.heldReturns) this.write("\n");
  }
}
