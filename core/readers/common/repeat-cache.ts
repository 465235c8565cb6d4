import { crc32 } from "node:zlib";
import { copyOf } from "@/core/text/lines";

/** Bounds what is remembered: 1,000 reports of 30 KB fit. Forgetting costs only time. */
export const MOST_CHARS = 32 << 20;
/** About what an entry takes beside its text. */
const OVERHEAD = 1000;

/** A Map would hash the key a character at a time, which takes twice as long. */
const hashOf = (key: string): number => crc32(key) | 0;

/** Most of a large log is repeats. This spares reading them, given the text of a report that does not vary. */
export class RepeatCache<Value> {
  private readonly known = new Map<number, { key: string; value: Value }>();
  private size = 0;

  get(key: string): Value | undefined {
    const known = this.known.get(hashOf(key));
    return known?.key === key ? known.value : undefined;
  }

  /** `size` is the length of the text that the value was made from. */
  set(key: string, value: Value, size: number): void {
    if (this.size > MOST_CHARS) {
      this.known.clear();
      this.size = 0;
    }
    this.size += size + OVERHEAD;
    this.known.set(hashOf(key), { key: copyOf(key), value });
  }
}
