import { formatNumber } from "../base/words";

const WAYS = ["observed", "reused", "proved", "unchecked"] as const;

/** How CuSan knew what a run's launches touched, such as "12 observed, 300 reused, 0 proved, 0 unchecked". */
export function describeLaunches(counters: Record<string, number> = {}): string | undefined {
  if (!("observedLaunches" in counters)) return undefined;
  return WAYS.map((way) => `${formatNumber(counters[`${way}Launches`] ?? 0)} ${way}`).join(", ");
}
