export const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/**
 * The distinct words of many texts, by number. Findings share most of their functions and files, so a search reads each
 * of those once, rather than once for each finding.
 */
export class Vocabulary {
  readonly #numbers = new Map<string, number>();
  /** Every word and a line end, and where each word's line ends. */
  #text = "";
  readonly #ends: number[] = [];

  get size(): number {
    return this.#ends.length;
  }

  numbersOf(text: string): number[] {
    return wordsOf(text).map((word) => this.#numbers.get(word) ?? this.#add(word));
  }

  #add(slice: string): number {
    // V8 keeps the whole of a string for as long as any slice of it lives.
    const word = Buffer.from(slice).toString();
    this.#numbers.set(word, this.size);
    this.#text += `${word}\n`;
    return this.#ends.push(this.#text.length) - 1;
  }

  /** By number, 1 for each word that holds `part`, which has no white space. Null if none does. */
  holding(part: string): Uint8Array | null {
    let at = this.#text.indexOf(part);
    if (at < 0) return null;
    const holds = new Uint8Array(this.size);
    for (let number = 0; at >= 0; at = this.#text.indexOf(part, this.#ends[number])) {
      while ((this.#ends[number] ?? Infinity) <= at) number++;
      holds[number] = 1;
    }
    return holds;
  }
}
