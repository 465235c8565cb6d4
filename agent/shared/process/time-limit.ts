import { setTimeout as sleep } from "node:timers/promises";

export interface TimeLimit {
  /** Absent, there is none. */
  timeoutMs?: number;
  /** Asked now and then while the program runs. Its first answer is a new limit, counted from then. */
  newLimit?: (outputFile: string) => Promise<number | undefined>;
  /** A limit for each test of a suite, and how long the current one has run. */
  testTimeoutMs?: number;
  testRunningMs?: () => number;
}

const POLL_MS = 200;

/** Resolves with the limit that ran out. It stays pending if none does before `over`. */
export function expiry(limits: TimeLimit, outputFile: string, over: AbortSignal): Promise<number> {
  const { timeoutMs, newLimit, testTimeoutMs, testRunningMs } = limits;
  return new Promise((resolve) => {
    if (testTimeoutMs && testRunningMs) {
      const poll = setInterval(() => testRunningMs() >= testTimeoutMs && resolve(testTimeoutMs), POLL_MS);
      over.addEventListener("abort", () => clearInterval(poll));
    }
    let timer = timeoutMs ? setTimeout(resolve, timeoutMs, timeoutMs) : undefined;
    over.addEventListener("abort", () => clearTimeout(timer));

    async function watch(): Promise<void> {
      let limit: number | undefined;
      while (limit === undefined) {
        await sleep(POLL_MS, undefined, { signal: over });
        limit = await newLimit?.(outputFile);
      }
      clearTimeout(timer);
      if (limit > 0 && !over.aborted) timer = setTimeout(resolve, limit, limit);
    }
    // It ends with the program. If the output cannot be searched, the first limit stands.
    if (newLimit) watch().catch(() => undefined);
  });
}
