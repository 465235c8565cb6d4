// One locale, so that the agent, the server and the browser write the same text.
let numbers: Intl.NumberFormat | undefined;

export function formatNumber(value: number): string {
  // Loading a locale takes half as long as starting Node, so whole numbers do without.
  if (Number.isSafeInteger(value)) return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
  numbers ??= new Intl.NumberFormat("en-US");
  return numbers.format(value);
}

/** "1 run", "2,048 runs". */
export function plural(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A commit's hash is cut to 7 digits. Any other name of a commit stays whole. */
export function shortCommit(commit: string): string {
  return /^[0-9a-f]{12,}$/i.test(commit) ? commit.slice(0, 7) : commit;
}

/** At most `length` UTF-16 units of `text`, and never half a character. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/\p{Surrogate}$/u, "")}…` : text;
}

export const upperFirst = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
