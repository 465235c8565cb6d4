import { hashSecret } from "../secrets";
import { getRuntime, singleton } from "../runtime";
import { Refusal } from "./refusal";

/** Fifty agents that each end a run every second send half of this. */
const WRITES_A_MINUTE = 6000;
const MINUTE_MS = 60_000;

/** For each sender, when its allowance will be whole again. */
const debts = (): Map<string, number> => singleton("write-rates", () => new Map<string, number>());

/** Refuses a write from a sender that is past its rate. A minute's worth may come at once. Each board counts alone. */
export function limitRate({ method }: Request, identity: string): void {
  if (method === "GET" || method === "HEAD") return;
  const limit = getRuntime().writesAMinute ?? WRITES_A_MINUTE;
  const sender = hashSecret(identity);
  const now = performance.now();
  if (!debts().has(sender)) forgetPaid(now);
  const paidAt = Math.max(now, debts().get(sender) ?? 0) + MINUTE_MS / limit;
  const seconds = Math.ceil(Math.round(paidAt - now - MINUTE_MS) / 1000);
  if (seconds > 0) {
    throw new Refusal("too-many", `more than ${limit} writes a minute: send it again in ${seconds} s`, seconds);
  }
  debts().set(sender, paidAt);
}

function forgetPaid(now: number): void {
  for (const [sender, paidAt] of debts()) if (paidAt <= now) debts().delete(sender);
}
