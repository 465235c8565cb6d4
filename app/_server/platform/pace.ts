// Long work goes in small steps. The server has one thread, and other requests get their turn on it only between
// two steps. So does the beat that keeps a transaction alive (db/watchdog.ts).
import { setImmediate } from "node:timers/promises";

/** About 20 ms of the embedded database's time. */
const ROWS_A_STEP = 500;
const CHARACTERS_A_STEP = 256 * 1024;
const STEP_MS = 4;

export function* slicesOf<T>(items: readonly T[], size = ROWS_A_STEP): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** The items as texts, in batches of a bounded size. Each text is made when its batch is due. */
export function* textBatches<T>(items: Iterable<T>, textOf: (item: T) => string): Generator<string[]> {
  let batch: string[] = [];
  let size = 0;
  for (const item of items) {
    const text = textOf(item);
    size += text.length;
    if (batch.push(text) < ROWS_A_STEP && size < CHARACTERS_A_STEP) continue;
    yield batch;
    batch = [];
    size = 0;
  }
  if (batch.length > 0) yield batch;
}

/** The rows as JSON arrays of a bounded size. */
export function* jsonBatches<T>(rows: Iterable<T>): Generator<string> {
  for (const batch of textBatches(rows, (row) => JSON.stringify(row))) yield `[${batch.join(",")}]`;
}

/** To be called after each step of a loop. Every few milliseconds it returns a pause to await. */
export function pacer(): () => Promise<void> | null {
  let pauseAt = performance.now() + STEP_MS;
  const pause = async (): Promise<void> => {
    await setImmediate();
    pauseAt = performance.now() + STEP_MS;
  };
  return () => (performance.now() < pauseAt ? null : pause());
}

/** A loop that lets other requests in every few milliseconds. */
export async function forEachPaced<T>(items: Iterable<T>, step: (item: T) => void): Promise<void> {
  const pace = pacer();
  for (const item of items) {
    step(item);
    const pause = pace();
    if (pause) await pause;
  }
}

/** Null if `work` takes longer than `ms`. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | null> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(null), ms);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
