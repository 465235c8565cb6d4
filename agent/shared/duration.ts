import { InvalidArgumentError } from "commander";

const MILLISECONDS = { "": 1000, s: 1000, m: 60_000, h: 3_600_000 } as const;
/** Node's timers hold 31 bits, which is 24 days. */
const LONGEST_MS = 2 ** 31 - 1;

/** A duration such as `90`, `1.5s`, `20m` or `2h`, in milliseconds. */
export function parseDuration(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(text) ?? [];
  const milliseconds = Math.ceil(Number(amount) * MILLISECONDS[unit as keyof typeof MILLISECONDS]);
  if (milliseconds > 0 && milliseconds <= LONGEST_MS) return milliseconds;
  throw new InvalidArgumentError("Use seconds, or a duration such as 90s, 20m or 2h: above zero and at most 24 days.");
}
