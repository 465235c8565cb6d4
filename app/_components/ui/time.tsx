"use client";

import { type ReactNode, useSyncExternalStore } from "react";
import { formatAge } from "../format";

const TICK_MS = 30_000;

const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;

/** One timer for all, so that a list's ages change in one render. */
function onTick(notify: () => void): () => void {
  if (listeners.size === 0) timer = setInterval(() => listeners.forEach((listener) => listener()), TICK_MS);
  listeners.add(notify);
  return () => {
    listeners.delete(notify);
    if (listeners.size === 0) clearInterval(timer);
  };
}

const now = (): number => Math.floor(Date.now() / TICK_MS) * TICK_MS;

/** An age that stays right while the page is left open, with the exact time as its tooltip. */
export function Time({ value }: { value: Date | string }): ReactNode {
  const time = new Date(value);
  const age = formatAge(time, useSyncExternalStore(onTick, now, now));
  return (
    <time dateTime={time.toISOString()} title={time.toUTCString()} suppressHydrationWarning>
      {age}
    </time>
  );
}
