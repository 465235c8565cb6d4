import type { Dim3 } from "@/core/schema/report";

export { clip, formatNumber, plural, shortCommit } from "@/core/base/words";

export function formatDim3(index: Dim3): string {
  return `(${index.join(",")})`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** How long ago, for the last 30 days; the date for anything else, such as a time from a clock that is a day ahead. */
export function formatAge(time: Date, now: number): string {
  const minutes = Math.floor((now - time.getTime()) / 60_000);
  if (minutes < -10 || minutes >= 30 * 24 * 60) return time.toISOString().slice(0, 10);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h ago`;
  return `${Math.floor(minutes / (24 * 60))}d ago`;
}

/** Text that starts with a name, such as compute-sanitizer or cudaMemcpy, keeps the name's case. */
export function capitalize(text: string): string {
  return text.replace(/^[a-z](?=[a-z]*(?:[ ,]|$))/, (letter) => letter.toUpperCase());
}
