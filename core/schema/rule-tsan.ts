// One line of ThreadSanitizer's suppression file, which a rule keeps in the tool's own words.
export const TSAN_TYPES = ["race", "race_top", "deadlock", "mutex", "thread", "signal"];

export function splitEntry(entry: string): [type: string, pattern: string] {
  const colon = entry.indexOf(":");
  return [entry.slice(0, colon), entry.slice(colon + 1)];
}
