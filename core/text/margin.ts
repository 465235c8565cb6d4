const shapeOf = (margin: string): string => margin.replace(/\d/g, "0").trimEnd();

/** What stood before a report's first line, beyond the prefixes that are known. */
export class Margin {
  private readonly shape: string;
  readonly length: number;

  constructor(text: string) {
    this.shape = text && shapeOf(text);
    this.length = text.length;
  }

  /** Takes off a margin of the same shape: its digits, such as a clock's, may differ. */
  strip(text: string): string {
    return this.length > 0 && shapeOf(text.slice(0, this.length)) === this.shape ? text.slice(this.length) : text;
  }
}
