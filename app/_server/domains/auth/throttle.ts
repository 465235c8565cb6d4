// Limits on guessing. The counts are in the database, so they hold across boards and restarts.
import { getDb } from "@/app/_server/platform/db";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { getRuntime } from "@/app/_server/platform/runtime";
import { clientAddress } from "@/app/_server/platform/http/client-address";
import { hashSecret } from "@/app/_server/platform/secrets";

export const WINDOW_MINUTES = 15;
const FEW = 10;
const MANY = 100;

type Limit = [key: string, failures: number];

const addressOf = (headers: Headers): string => clientAddress(headers, getRuntime().access.trustedProxies);

/** For guesses at one account from one address, from that address at any, and at that account from anywhere. */
export function strangerLimits(headers: Headers, email: string): Limit[] {
  const address = addressOf(headers);
  return [
    [`pair ${address} ${email}`, FEW],
    [`address ${address}`, MANY],
    [`account ${email}`, MANY],
  ];
}

/** For a browser that has been signed in to the account. No stranger can use this one up, and so lock it out. */
export function knownBrowserLimits(email: string): Limit[] {
  return [[`known ${email}`, FEW]];
}

/** For a new password: the guesses at the old one no longer count against its account, nor against this address's tries at it. */
export async function forgetGuesses(headers: Headers, email: string): Promise<void> {
  const names = [`pair ${addressOf(headers)} ${email}`, `account ${email}`, `known ${email}`];
  await getDb().signInCount.deleteMany({ where: { key: { in: names.map(hashSecret) } } });
}

export function tokenLimits(headers: Headers): Limit[] {
  return [[`token ${addressOf(headers)}`, FEW]];
}

/**
 * Runs `guess`, which gives null if it was wrong, unless a limit is used up. Each is counted as wrong beforehand and
 * taken back if right, so that guesses sent all at once cannot pass a limit together.
 */
export async function throttled<Value>(limits: Limit[], guess: () => Promise<Value | null>): Promise<Value | null> {
  await getDb().signInCount.deleteMany({ where: { endsAt: { lte: new Date() } } });
  const counted: string[] = [];
  let isWrong = false;
  try {
    for (const [name, allowed] of limits) {
      const key = hashSecret(name);
      if (!(await count(key, allowed))) await refuse(key);
      counted.push(key);
    }
    const value = await guess();
    isWrong = value === null;
    return value;
  } finally {
    if (!isWrong && counted.length > 0) await takeBack(counted);
  }
}

/** False if the limit is used up. */
async function count(key: string, allowed: number): Promise<boolean> {
  const endsAt = new Date(Date.now() + WINDOW_MINUTES * 60_000);
  const changed = await getDb().$executeRaw`
    INSERT INTO sign_in_counts AS counts (key, failures, ends_at) VALUES (${key}, 1, ${endsAt.toISOString()}::timestamptz)
    ON CONFLICT (key) DO UPDATE SET failures = counts.failures + 1 WHERE counts.failures < ${allowed}`;
  return changed > 0;
}

async function takeBack(keys: string[]): Promise<void> {
  for (const key of keys) {
    await getDb().signInCount.updateMany({ where: { key, failures: { gt: 0 } }, data: { failures: { decrement: 1 } } });
    await getDb().signInCount.deleteMany({ where: { key, failures: 0 } });
  }
}

async function refuse(key: string): Promise<never> {
  const row = await getDb().signInCount.findUnique({ where: { key } });
  const seconds = Math.max(1, Math.ceil((Number(row?.endsAt ?? 0) - Date.now()) / 1000));
  throw new Refusal("too-many", `too many failed attempts: try again in ${Math.ceil(seconds / 60)} min`, seconds);
}
