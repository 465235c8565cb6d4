import { nameOf, type Order, type SortKeys } from "../list-order";
import { Sorted } from "./sorted";
import { Vocabulary } from "./vocabulary";

/** What lists filter a finding by, apart from its words. Thousands of findings are alike in all of it. */
export interface Traits {
  mergedIntoId: number | null;
  status: string;
  review: string;
  kind: string;
  assignee: string | null;
  onDefaultBranch: boolean;
  tools: string[];
  targets: string[];
  /** The ids of the suppression rules that match the sighting that tells it. */
  rules: number[];
}

/** A finding as the database hands it over, with its `Traits` as JSON. */
export type Row = [
  ...[id: number, title: string, file: string, line: number],
  ...[count: number, runCount: number, firstSeenAt: number, lastSeenAt: number],
  ...[search: string, traits: string],
];

/** Findings that are alike in their traits. */
export interface Group extends Traits {
  number: number;
  size: number;
}

export interface Selection {
  groups: (group: Group) => boolean;
  /** Overrules `groups` for these findings. */
  exceptions: Map<number, boolean>;
  /** Each must be a part of one of the finding's words. */
  parts: string[];
}

export interface Slice {
  order: Order;
  after?: SortKeys;
  skip: number;
  take: number;
}

/** Each takes four bytes a finding. */
const ORDERS_KEPT = 32;

/** A project's findings as lists need them. A finding keeps its place in the arrays below for good. */
export class Catalog {
  readonly #placeOf = new Map<number, number>();
  readonly #keys: SortKeys[] = [];
  readonly #groupNumbers: number[] = [];
  /** A finding's words are those of `#words` from its start to its end. */
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];
  readonly #words: number[] = [];
  readonly #vocabulary = new Vocabulary();
  readonly #groupsByTraits = new Map<string, Group>();
  readonly #groups: Group[] = [];
  readonly #orders = new Map<string, Sorted>();

  get size(): number {
    return this.#keys.length;
  }

  /** Grows with every new word and group, and never shrinks. */
  get weight(): number {
    return this.#words.length + this.#vocabulary.size + this.#groups.length;
  }

  get groups(): Group[] {
    return this.#groups.filter(({ size }) => size > 0);
  }

  groupOf(id: number): Group | undefined {
    return this.#groups[this.#groupNumbers[this.#placeOf.get(id) ?? -1] ?? -1];
  }

  /** Adds a finding, or replaces what it had of it. */
  put([id, title, file, line, count, runCount, firstSeenAt, lastSeenAt, search, traits]: Row): void {
    const [before, group] = [this.groupOf(id), this.#groupsByTraits.get(traits) ?? this.#addGroup(traits)];
    if (before) before.size--;
    group.size++;
    const { kind, status, review } = group;
    const keys = { id, title, file, line, kind, status, review, count, runCount, firstSeenAt, lastSeenAt };
    const place = this.#placeOf.get(id) ?? this.size;
    for (const sorted of this.#orders.values()) sorted.replace(place, keys);
    this.#placeOf.set(id, place);
    this.#keys[place] = keys;
    this.#groupNumbers[place] = group.number;
    this.#putWords(place, this.#vocabulary.numbersOf(search));
  }

  #addGroup(traits: string): Group {
    // A spread would give each group a hidden class of its own, and make every list several times slower.
    const group = Object.assign(JSON.parse(traits) as Traits, { number: this.#groups.length, size: 0 });
    this.#groups.push(group);
    this.#groupsByTraits.set(traits, group);
    return group;
  }

  #putWords(place: number, words: number[]): void {
    const [start = 0, end = 0] = [this.#starts[place], this.#ends[place]];
    let at = (this.#starts[place] = words.length <= end - start ? start : this.#words.length);
    for (const word of words) this.#words[at++] = word;
    this.#ends[place] = at;
  }

  /** A slice of the selected findings, and how many of them there are in all. */
  list(selection: Selection, { order, after, skip, take }: Slice): { items: SortKeys[]; total: number } {
    const selected = this.#select(selection);
    let total = 0;
    for (let place = 0; place < selected.length; place++) total += selected[place] as number;
    const items: SortKeys[] = [];
    const places = total > skip ? this.#sorted(order).after(after) : [];
    for (let at = 0, passed = 0; at < places.length && items.length < take; at++) {
      const place = places[at] as number;
      if (selected[place] && ++passed > skip) items.push(this.#keys[place] as SortKeys);
    }
    return { items, total };
  }

  /** By place, 1 for a finding that is selected. */
  #select({ groups, exceptions, parts }: Selection): Uint8Array {
    const passes = new Uint8Array(this.#groups.length);
    for (const group of this.#groups) passes[group.number] = Number(group.size > 0 && groups(group));
    const selected = new Uint8Array(this.size);
    const numbers = this.#groupNumbers;
    for (let place = 0; place < selected.length; place++) selected[place] = passes[numbers[place] as number] as number;
    for (const [id, passes] of exceptions) selected[this.#placeOf.get(id) ?? -1] = Number(passes);
    for (const part of new Set(parts)) {
      const holds = this.#vocabulary.holding(part);
      if (!holds) return new Uint8Array();
      this.#keepWith(holds, selected);
    }
    return selected;
  }

  #keepWith(holds: Uint8Array, selected: Uint8Array): void {
    const [words, starts, ends] = [this.#words, this.#starts, this.#ends];
    for (let place = 0; place < selected.length; place++) {
      if (!selected[place]) continue;
      let at = starts[place] as number;
      const end = ends[place] as number;
      while (at < end && !holds[words[at] as number]) at++;
      if (at === end) selected[place] = 0;
    }
  }

  #sorted(order: Order): Sorted {
    const name = nameOf(order);
    const sorted = this.#orders.get(name) ?? new Sorted(this.#keys, order);
    // A map lists its keys as they were set, so the first is the one that was used longest ago.
    this.#orders.delete(name);
    this.#orders.set(name, sorted);
    const [oldest = name] = this.#orders.keys();
    if (this.#orders.size > ORDERS_KEPT) this.#orders.delete(oldest);
    return sorted;
  }
}
