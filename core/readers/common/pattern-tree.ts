/** Recognizes text that is the same as one seen before, but for its gaps, in one pass and without copying it. */
import { copyOf, endOf } from "@/core/text/lines";
import { MOST_CHARS } from "./repeat-cache";

/** About what a node takes beside its text. */
const NODE_OVERHEAD = 200;
/** A longer text is not kept: with a gap in every few characters, its nodes alone would pass the tree's bound. */
const LONGEST_TEXT = 2 ** 20;
const NEWLINE = 10;
const [ROOT, NONE] = [0, -1];

export interface Found<Value> {
  value: Value;
  /** Where the text that was recognized ends. */
  end: number;
}

/**
 * A radix tree's nodes, each a place in these arrays. A search spends its time waiting for memory, and here the nodes
 * of one text lie side by side, where objects would be strewn over the heap.
 */
class Nodes<Value> {
  /** What leads to the node: a character's code, or `~i` for the gap `i`. */
  readonly edge: number[] = [];
  /** The text that follows the edge. */
  readonly literal: string[] = [];
  /** The children that a gap leads to come first. */
  readonly firstChild: number[] = [];
  readonly nextSibling: number[] = [];
  readonly value: (Value | undefined)[] = [];
  /** In characters. */
  size = 0;
  /** Reports have most of their text in common, and one copy of it stays in the processor's cache. */
  private readonly kept = new Map<string, string>();

  create(edge: number, literal: string): number {
    this.size += NODE_OVERHEAD;
    this.literal.push(this.keep(literal));
    this.firstChild.push(NONE);
    this.nextSibling.push(NONE);
    this.value.push(undefined);
    return this.edge.push(edge) - 1;
  }

  /** The child behind an edge. If there is none, it is made with this literal. */
  child(parent: number, edge: number, literal: string): number {
    let last = NONE;
    for (let node = this.firstChild[parent]!; node !== NONE; node = this.nextSibling[(last = node)]!) {
      if (this.edge[node] === edge) return node;
    }
    const child = this.create(edge, literal);
    if (edge >= 0 && last !== NONE) return (this.nextSibling[last] = child);
    this.nextSibling[child] = this.firstChild[parent]!;
    return (this.firstChild[parent] = child);
  }

  /** The node that ends where this text does, when it is read from the start of `from`. */
  spell(from: number, text: string): number {
    for (let node = from, at = 0; ; at++) {
      const literal = this.literal[node]!;
      let same = text.slice(at, at + literal.length) === literal ? literal.length : 0;
      while (same < literal.length && literal[same] === text[at + same]) same++;
      if (same < literal.length) this.cut(node, same);
      at += same;
      if (at === text.length) return node;
      node = this.child(node, text.charCodeAt(at), text.slice(at + 1));
    }
  }

  /** Keeps this much of a node's literal, and moves all that follows into a child. */
  private cut(node: number, length: number): void {
    const literal = this.literal[node]!;
    const rest = this.create(literal.charCodeAt(length), literal.slice(length + 1));
    this.firstChild[rest] = this.firstChild[node]!;
    this.value[rest] = this.value[node];
    this.literal[node] = this.keep(literal.slice(0, length));
    this.firstChild[node] = rest;
    this.value[node] = undefined;
  }

  private keep(text: string): string {
    let own = this.kept.get(text);
    if (own === undefined) {
      this.kept.set((own = copyOf(text)), own);
      this.size += own.length;
    }
    return own;
  }
}

export class PatternTree<Value extends object> {
  private nodes: Nodes<Value> | undefined;
  private readonly gaps: RegExp[];
  private readonly anyGap: RegExp;

  /** `gaps` match what may differ. None may match an empty text, or have a capturing group. */
  constructor(gaps: readonly RegExp[]) {
    this.gaps = gaps.map(({ source }) => new RegExp(source, "y"));
    this.anyGap = new RegExp(gaps.map(({ source }) => `(${source})`).join("|"), "g");
  }

  /** The known lines, if any, that begin at `start`. */
  find(text: string, start: number): Found<Value> | undefined {
    const { nodes, gaps } = this;
    if (!nodes) return undefined;
    for (let node = ROOT, at = start; node !== NONE;) {
      const literal = nodes.literal[node]!;
      // Two strings are compared by memcmp, and `startsWith` goes a character at a time.
      if (literal !== "" && text.slice(at, (at += literal.length)) !== literal) return undefined;
      const next = at === text.length ? undefined : text.charCodeAt(at);
      const value = (next ?? NEWLINE) === NEWLINE && nodes.value[node];
      if (value) return { value, end: at };

      for (node = nodes.firstChild[node]!; node !== NONE; node = nodes.nextSibling[node]!) {
        const edge = nodes.edge[node]!;
        const end = edge < 0 ? endOf(gaps[~edge]!, text, at) : edge === next ? at + 1 : 0;
        if (end === 0) continue;
        at = end;
        break;
      }
    }
    return undefined;
  }

  /** `held` is the length of the text that the value keeps in memory. */
  add(lines: string, value: Value, held: number): void {
    if (lines.length > LONGEST_TEXT) return;
    const matches = [...lines.matchAll(this.anyGap)];
    const literalAt = (start: number, next: number): string => lines.slice(start, matches[next]?.index);
    if (!this.nodes || this.nodes.size > MOST_CHARS) (this.nodes = new Nodes()).create(0, literalAt(0, 0));
    const { nodes } = this;
    let node = nodes.spell(ROOT, literalAt(0, 0));
    for (const [i, match] of matches.entries()) {
      const gap = this.gaps.findIndex((_, group) => match[group + 1] !== undefined);
      const literal = literalAt(match.index + match[0].length, i + 1);
      node = nodes.spell(nodes.child(node, ~gap, literal), literal);
    }
    nodes.value[node] = value;
    nodes.size += held;
  }
}
