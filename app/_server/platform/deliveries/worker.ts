import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { causeOf } from "@/core/base/cause";
import { log } from "../telemetry/log";
import { DeliveryFailure, retryOf } from "./failure";
import { LEASE_MS, takeChannel } from "./channel";
import { Line } from "./line";
import { type Attempt, type DeliveryKind, nextDue, readyChannels, type Sent, settleFailed, settleSent } from "./queue";

/** Polling, unlike a notification, also finds what another board queued, and retries that have come due. */
const POLL_MS = 500;

interface Work {
  senders: Record<DeliveryKind, (attempt: Attempt) => Promise<Sent>>;
  origin: string;
  stop: AbortSignal;
}

/** Works the queue until `stop`. An attempt that is cut off is made again later. */
export async function workDeliveries(work: Work): Promise<void> {
  // Each busy channel listens.
  setMaxListeners(0, work.stop);
  const busy = new Map<string, Promise<unknown>>();
  let lastComplaint = "";
  // A database that is down would otherwise fill the log.
  const complain = (error: unknown): [] => {
    if (causeOf(error) !== lastComplaint) log.warn({ err: error }, "cannot work on deliveries");
    lastComplaint = causeOf(error);
    return [];
  };
  while (!work.stop.aborted) {
    for (const channel of await readyChannels().catch(complain)) {
      if (busy.has(channel)) continue;
      const serving = serve(channel, work).catch(complain);
      busy.set(
        channel,
        serving.finally(() => busy.delete(channel)),
      );
    }
    await sleep(POLL_MS, undefined, { signal: work.stop }).catch(() => {});
  }
  await Promise.all(busy.values());
}

/** Makes one attempt on a channel, if no other board is quicker. */
async function serve(channel: string, work: Work): Promise<void> {
  const lease = await takeChannel(channel);
  if (!lease) return;
  // A renewal that fails does no harm: each write asks again first.
  const heartbeat = setInterval(() => void lease.renew().catch(() => {}), LEASE_MS / 4);
  const line = new Line(lease, work.stop);
  let pauseMs = 0;
  try {
    const delivery = await nextDue(channel);
    if (delivery) pauseMs = await attempt({ delivery, project: delivery.project, line, origin: work.origin }, work);
  } finally {
    clearInterval(heartbeat);
    await lease.release(Math.max(pauseMs, line.pauseMs));
  }
}

/** Gives the pause that the channel is owed for a rate limit. */
async function attempt(given: Attempt, { senders, stop }: Work): Promise<number> {
  const { delivery } = given;
  try {
    await settleSent(delivery, await senders[delivery.kind as DeliveryKind](given));
    return 0;
  } catch (error) {
    if (stop.aborted) return 0;
    const failure = error instanceof DeliveryFailure ? error : ownFault(error);
    const retry = retryOf(failure, delivery.failures);
    await settleFailed(delivery, failure.message, retry);
    return retry.pausesChannel ? retry.waitMs : 0;
  }
}

function ownFault(error: unknown): DeliveryFailure {
  log.error({ err: error }, "a delivery failed");
  return new DeliveryFailure("transient", "the board failed; its log has the cause");
}
