import { setTimeout as sleep } from "node:timers/promises";
import { getRuntime } from "@/app/_server/platform/runtime";
import { log } from "@/app/_server/platform/telemetry/log";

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
