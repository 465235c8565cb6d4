import { compareIn, type Order, type SortKeys } from "../list-order";

/** The places of a list's entries, in one order. It sorts again only the entries that changed. */
export class Sorted {
  #places = new Int32Array();
  /** Entries that are in `#places`, but no longer where they belong. Those past its end are new. */
  readonly #moved = new Set<number>();

  constructor(
    private readonly entries: readonly SortKeys[],
    private readonly order: Order,
  ) {}

  /** Tells it that the entry at `place` is about to be replaced. */
  replace(place: number, next: SortKeys): void {
    if (place < this.#places.length && compareIn(this.order, this.#at(place), next) !== 0) this.#moved.add(place);
  }

  /** In order, the places of all entries, or of those that come after `last`. */
  after(last?: SortKeys): Int32Array {
    if (this.#moved.size > 0 || this.#places.length < this.entries.length) this.#mend();
    return last ? this.#places.subarray(this.#countUpTo(this.#places, last)) : this.#places;
  }

  #mend(): void {
    const loose = [...this.#moved];
    for (let place = this.#places.length; place < this.entries.length; place++) loose.push(place);
    loose.sort((a, b) => compareIn(this.order, this.#at(a), this.#at(b)));
    let rest = this.#moved.size > 0 ? this.#places.filter((place) => !this.#moved.has(place)) : this.#places;
    this.#places = new Int32Array(this.entries.length);
    let filled = 0;
    for (const place of loose) {
      const before = this.#countUpTo(rest, this.#at(place));
      if (before > 0) {
        this.#places.set(rest.subarray(0, before), filled);
        rest = rest.subarray(before);
        filled += before;
      }
      this.#places[filled++] = place;
    }
    this.#places.set(rest, filled);
    this.#moved.clear();
  }

  /** How many of these sorted places come no later than `keys`. */
  #countUpTo(places: Int32Array, keys: SortKeys): number {
    let [low, high] = [0, places.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compareIn(this.order, this.#at(places[middle] as number), keys) <= 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #at(place: number): SortKeys {
    return this.entries[place] as SortKeys;
  }
}
