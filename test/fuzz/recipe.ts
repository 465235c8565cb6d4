// The fuzzer's bytes are a recipe: which fixture to take, and a list of edits to its lines and words.
import { gzipSync } from "node:zlib";
import type { Seeds } from "./seeds";

export const STEP_BYTES = 8;
/** Edits that repeat lines would otherwise multiply. */
const LONGEST_INPUT = 12_000;

/** A line, a place in it, and a choice of what to put there. */
interface Step {
  line: number;
  place: number;
  choice: number;
}

const pick = <Item>(items: readonly Item[], n: number) => items[n % items.length];
/** Quoted strings, tags, words and single characters. */
const tokensOf = (line: string) => line.match(/"[\w -]*"|<\/?\w+>|\w+|[^]/gu) ?? [""];

type Edit = (lines: string[], step: Step, seeds: Seeds) => unknown;

const inLine =
  (edit: (tokens: string[], at: number, choice: number, seeds: Seeds) => unknown): Edit =>
  (lines, { line, place, choice }, seeds) => {
    const tokens = tokensOf(lines[line]);
    edit(tokens, place % tokens.length, choice, seeds);
    lines[line] = tokens.join("");
  };

function foreignLines({ files }: Seeds, { place, choice }: Step, count: number) {
  const lines = pick(files, choice).split("\n");
  return lines.slice(place % lines.length).slice(0, count);
}

const renumber = (text: string, by: number) => text.replace(/\d{1,9}\b/g, (digits) => `${Number(digits) + by}`);
const wrap = (line: string, width: number) => line.match(new RegExp(`[^]{1,${width}}`, "gu")) ?? [""];

const EDITS: Edit[] = [
  (lines, { line, choice }) => lines.splice(line, 1 + (choice % 4)),
  (lines, { line, place }) => lines.splice(place % lines.length, 0, ...lines.splice(line, 1)),
  (lines, { line, place }) => lines.splice(line, 0, ...lines.slice(line, line + 1 + (place % 40))),
  (lines) => lines.push(...lines, ...lines),
  (lines, { line, place }) => lines.splice(line, Infinity, lines[line].slice(0, place % 120)),
  (lines, step, seeds) => lines.splice(step.line, 0, ...foreignLines(seeds, step, 1)),
  (lines, step, seeds) => lines.splice(step.line, 0, ...foreignLines(seeds, step, 30)),
  (lines, { line, choice }) => (lines[line] = renumber(lines[line], choice % 50)),
  (lines, { line }) => lines.splice(line, 2, lines.slice(line, line + 2).join("")),
  (lines, { line, choice }) => lines.splice(line, 1, ...wrap(lines[line], pick([7, 40, 60, 80], choice))),
  (lines, { line, place, choice }, { words }) => {
    const end = place % 2 ? lines.length : line + (place % 30);
    lines.forEach((text, i) => i >= line && i < end && (lines[i] = pick(words, choice) + text));
  },
  inLine((tokens, at, choice) => tokens.splice(at, 1 + (choice % 6))),
  inLine((tokens, at, choice, { words }) => tokens.splice(at, 0, pick(words, choice))),
  inLine((tokens, at, choice, { words }) => tokens.splice(at, 1, pick(words, choice))),
  inLine((tokens, at, choice, { files }) => tokens.splice(at, 1, pick(tokensOf(pick(files, choice)), choice >> 4))),
  inLine((tokens, at, choice) => tokens.splice(at, 0, String.fromCharCode(choice % 256))),
];

const ENCODINGS: ((text: string) => Buffer)[] = [
  (text) => Buffer.from(text, "latin1"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  (text) => gzipSync(text),
  (text) => gzipSync(gzipSync(text)).subarray(0, -20),
];

export class Recipe {
  readonly text: string;
  private readonly steps: Buffer[];

  /** The first step chooses the fixture, its encoding and the chunks; the second and third, what to pump. */
  constructor(
    bytes: Uint8Array,
    private readonly seeds: Seeds,
  ) {
    const count = Math.max(3, Math.ceil(bytes.length / STEP_BYTES));
    const padded = Buffer.concat([bytes], count * STEP_BYTES);
    this.steps = Array.from({ length: count }, (_, i) => padded.subarray(i * STEP_BYTES, (i + 1) * STEP_BYTES));
    let text = pick(seeds.files, this.steps[0][0]);
    for (const step of this.steps.slice(3)) {
      const lines = text.split("\n");
      pick(EDITS, step[0])(lines, stepOf(step, lines), seeds);
      text = lines.join("\n").slice(0, LONGEST_INPUT);
    }
    this.text = text;
  }

  get bytes() {
    return ENCODINGS[this.steps[0][1] % 32]?.(this.text) ?? Buffer.from(this.text);
  }

  /** The same bytes in pieces of uneven length. */
  chunksOf(bytes: Buffer) {
    const longest = pick([30, 300, 1000, 3000], this.steps[0][2]);
    const chunks = [];
    for (let [at, state] = [0, this.steps[0].readUInt32LE(4)]; at < bytes.length;) {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      chunks.push(bytes.subarray(at, (at += 1 + ((state >>> 16) % longest))));
    }
    return chunks;
  }

  /** The text with two of its parts each repeated to this length: a cost may be the product of two sizes. */
  pumped(length: number) {
    const lines = this.text.split("\n");
    const pumps = this.steps.slice(1, 3).map((step) => ({ how: step[0], ...stepOf(step, lines) }));
    for (const pump of pumps.sort((a, b) => b.line - a.line)) {
      const repeated = (part: string) => repeat(part || " ", length, pump.how % 8 >= 6);
      if (pump.how % 3 === 0) {
        lines[pump.line] =
          repeated(`${lines.slice(pump.line, pump.line + pick([1, 1, 2, 3, 12], pump.place)).join("\n")}\n`) +
          lines[pump.line];
      } else {
        const partOf = (tokens: string[], at: number) =>
          pump.how % 3 === 1
            ? pick(this.seeds.words, pump.choice)
            : tokens.slice(at, at + 1 + (pump.choice % 6)).join("");
        inLine((tokens, at) => tokens.splice(at, 0, repeated(partOf(tokens, at))))(lines, pump, this.seeds);
      }
    }
    return Buffer.from(lines.join("\n"));
  }
}

function stepOf(bytes: Buffer, lines: string[]): Step {
  return { line: bytes.readUInt16LE(1) % lines.length, place: bytes.readUInt16LE(3), choice: bytes.readUInt16LE(5) };
}

/** With `distinct`, each copy has numbers of its own, so that none is a repeat of another. */
function repeat(part: string, length: number, distinct: boolean) {
  const count = Math.ceil(length / part.length);
  return distinct ? Array.from({ length: count }, (_, i) => renumber(part, i)).join("") : part.repeat(count);
}
