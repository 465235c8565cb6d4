// A channel is the way to one server: the table `lanes` has a row for each.
// Leases are timed by the database's clock, the one clock that all boards share.
import { randomUUID } from "node:crypto";
import { getDb } from "../db";

/** How long a board that was killed keeps its channel. A request that it had sent has that long to take effect. */
export const LEASE_MS = 10_000;

export interface Lease {
  /** False once another board has the channel. */
  renew(): Promise<boolean>;
  /** Leaves the channel to the next attempt, which may start after the pause. */
  release(pauseMs: number): Promise<void>;
}

/** The channel, unless it is held or paused. */
export async function takeChannel(name: string): Promise<Lease | null> {
  const holder = randomUUID();
  const taken = await getDb().$executeRaw`
    INSERT INTO lanes (name, holder, busy_until)
    VALUES (${name}, ${holder}::uuid, now() + ${LEASE_MS}::float8 * interval '1 millisecond')
    ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, busy_until = excluded.busy_until
    WHERE lanes.busy_until <= now()`;
  if (taken === 0) return null;
  let isReleased = false;
  let last = Promise.resolve(0);
  // One after the other, or a slow renewal could land on top of the pause.
  const holdFor = (ms: number): Promise<number> => {
    const update = (): Promise<number> => getDb().$executeRaw`
      UPDATE lanes SET busy_until = now() + ${ms}::float8 * interval '1 millisecond'
      WHERE name = ${name} AND holder = ${holder}::uuid`;
    return (last = last.then(update, update));
  };
  return {
    renew: async () => !isReleased && (await holdFor(LEASE_MS)) > 0,
    async release(pauseMs) {
      isReleased = true;
      await holdFor(pauseMs);
    },
  };
}
