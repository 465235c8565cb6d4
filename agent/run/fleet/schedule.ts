import type { Gpu } from "@/agent/context/gpus";
import type { GpuPool } from "./gpu-pool";
import type { ListedTarget } from "./listed-target";

/**
 * Starts each target, in the list's order, as soon as its GPUs, its locks and the targets before it allow. Returns when
 * nothing runs and nothing can start: what is left was interrupted, or waits in a circle.
 */
export async function schedule(
  targets: ListedTarget[],
  pool: GpuPool,
  interrupt: AbortSignal,
  work: (target: ListedTarget, gpus: Gpu[]) => Promise<void>,
): Promise<void> {
  const waiting = new Set(targets);
  const unfinished = new Set(targets.map(({ name }) => name));
  const running = new Map<ListedTarget, Promise<void>>();

  const mayStart = ({ after = [], locks = [], serial }: ListedTarget): boolean =>
    !after.some((name) => unfinished.has(name)) &&
    [...running.keys()].every((other) => !serial && !other.serial && !other.locks?.some((l) => locks.includes(l)));

  const start = (target: ListedTarget, gpus: Gpu[]): void => {
    waiting.delete(target);
    const ended = work(target, gpus).finally(() => {
      running.delete(target);
      unfinished.delete(target.name);
      pool.release(gpus);
    });
    running.set(target, ended);
  };

  for (;;) {
    for (const target of waiting) {
      if (interrupt.aborted || pool.isFull) break;
      const gpus = mayStart(target) && pool.take(target);
      if (gpus) start(target, gpus);
    }
    if (running.size === 0) return;
    await Promise.race(running.values());
  }
}
