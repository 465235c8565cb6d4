import { setTimeout as sleep } from "node:timers/promises";
import { getRuntime } from "@/app/_server/platform/runtime";
import { within } from "@/app/_server/platform/pace";
import { log } from "@/app/_server/platform/telemetry/log";

/** For the database to close, beyond the time that requests get. */
const CLOSE_LIMIT_MS = 10_000;

/** The handlers stay, because Ctrl-C under npm arrives twice and the second must not cut the shutdown short. */
export function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => resolve(signal));
  });
}

/** Fails the health check but goes on answering, so that a load balancer turns away before the port closes. */
export async function drain(signal: NodeJS.Signals, drainMs: number): Promise<void> {
  log.info({ signal }, "stopping");
  getRuntime().isStopping = true;
  await sleep(drainMs);
}

/**
 * Waits for `stop`, unless it hangs, as on a database that does not answer. The process then has to end with the rest
 * undone, which is as safe as being killed.
 */
export async function withinLimit(graceMs: number, stop: () => Promise<void>): Promise<void> {
  if ((await within(graceMs + CLOSE_LIMIT_MS, stop())) === null) log.warn("stopped with work unfinished");
}
