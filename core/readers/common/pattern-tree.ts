/** Recognizes text that is the same as one seen before, but for its gaps, in one pass and without copying it. */
import { copyOf, endOf } from "@/core/text/lines";
import { MOST_CHARS } from "./repeat-cache";

/** About what a node takes beside its text. */
const NODE_OVERHEAD = 200;
/** A longer text is not kept: with a gap in every few characters, its nodes alone would pass the tree's bound. */
const LONGEST_TEXT = 2 ** 20;
const NEWLINE = 10;

/** A radix tree's node. It is reached by a gap or by one character, and its `literal` follows that. */
class Node<Value> {
  afterCharacter: Map<number, Node<Value>> | undefined;
  afterGap: Node<Value> | undefined;
  value: Value | undefined;

  /** `otherGap` is where another sort of gap leads from the same place. */
  constructor(
    public literal: string,
    readonly gap?: RegExp,
    readonly otherGap?: Node<Value>,
  ) {}
}

export interface Found<Value> {
  value: Value;
  /** Where the text that was recognized ends. */
  end: number;
}

export class PatternTree<Value extends object> {
  private root: Node<Value> | undefined;
  /** Reports have most of their text in common. With one copy of it, the tree fits the processor's cache. */
  private readonly literals = new Map<string, string>();
  private size = 0;
  private readonly gaps: RegExp[];
  private readonly anyGap: RegExp;

  /** `gaps` match what may differ. None may match an empty text, or have a capturing group. */
  constructor(gaps: readonly RegExp[]) {
    this.gaps = gaps.map(({ source }) => new RegExp(source, "y"));
    this.anyGap = new RegExp(gaps.map(({ source }) => `(${source})`).join("|"), "g");
  }

  /** The known lines, if any, that begin at `start`. */
  find(text: string, start: number): Found<Value> | undefined {
    let at = start;
    for (let node = this.root; node;) {
      const { literal, value } = node;
      // Two strings are compared by memcmp, and `startsWith` goes a character at a time.
      if (literal !== "" && text.slice(at, (at += literal.length)) !== literal) return undefined;
      if (at === text.length) return value && { value, end: at };
      const next = text.charCodeAt(at);
      if (value && next === NEWLINE) return { value, end: at };

      let gapEnd = 0;
      let beyond: Node<Value> | undefined = node.afterGap;
      while (beyond && (gapEnd = endOf(beyond.gap!, text, at)) === 0) beyond = beyond.otherGap;
      node = beyond ?? node.afterCharacter?.get(next);
      at = beyond ? gapEnd : at + 1;
    }
    return undefined;
  }

  /** `held` is the length of the text that the value keeps in memory. */
  add(lines: string, value: Value, held: number): void {
    if (lines.length > LONGEST_TEXT) return;
    if (this.size > MOST_CHARS) this.forget();
    this.size += held;
    const matches = [...lines.matchAll(this.anyGap)];
    const literalAt = (start: number, next: number): string => lines.slice(start, matches[next]?.index);
    const first = literalAt(0, 0);
    let node = this.spell((this.root ??= this.newNode(first)), first);
    for (const [i, match] of matches.entries()) {
      const gap = this.gaps.find((_, group) => match[group + 1] !== undefined);
      const literal = literalAt(match.index + match[0].length, i + 1);
      let beyond = node.afterGap;
      while (beyond && beyond.gap !== gap) beyond = beyond.otherGap;
      beyond ??= node.afterGap = this.newNode(literal, gap, node.afterGap);
      node = this.spell(beyond, literal);
    }
    node.value = value;
  }

  private forget(): void {
    this.root = undefined;
    this.literals.clear();
    this.size = 0;
  }

  /** The node that ends where this text does, when it is read from the start of `from`. */
  private spell(from: Node<Value>, text: string): Node<Value> {
    for (let node = from, at = 0; ;) {
      const { literal } = node;
      let same = text.slice(at, at + literal.length) === literal ? literal.length : 0;
      while (same < literal.length && literal[same] === text[at + same]) same++;
      if (same < literal.length) this.cut(node, same);
      at += same;
      if (at === text.length) return node;
      const character = text.charCodeAt(at++);
      const children = (node.afterCharacter ??= new Map<number, Node<Value>>());
      node = children.get(character) ?? this.newNode(text.slice(at));
      children.set(character, node);
    }
  }

  /** Keeps this much of a node's literal, and moves all that follows into a child. */
  private cut(node: Node<Value>, length: number): void {
    const { literal, afterCharacter, afterGap, value } = node;
    const rest = Object.assign(this.newNode(literal.slice(length + 1)), { afterCharacter, afterGap, value });
    node.literal = this.keep(literal.slice(0, length));
    node.afterCharacter = new Map([[literal.charCodeAt(length), rest]]);
    node.afterGap = node.value = undefined;
  }

  private newNode(literal: string, gap?: RegExp, otherGap?: Node<Value>): Node<Value> {
    this.size += NODE_OVERHEAD;
    return new Node(this.keep(literal), gap, otherGap);
  }

  private keep(text: string): string {
    let own = this.literals.get(text);
    if (own === undefined) {
      this.literals.set((own = copyOf(text)), own);
      this.size += own.length;
    }
    return own;
  }
}
