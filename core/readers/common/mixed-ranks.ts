import { splitPrefix } from "@/core/text/prefixes";

const EQUALS = 61;

/** What stands before some of an origin's lines. */
interface Prefix {
  text: string;
  /** All the lines of its origin, which may have other prefixes too. */
  lines: string[];
  /** The one that followed it last. Ranks take turns or keep the word, and a guess costs half of a lookup. */
  next: Prefix | undefined;
}

/** No prefix begins with `=`, so one before that has no more to it. `startsWith` takes longer than this search. */
const isAllOfPrefix = (text: string, line: string): boolean =>
  line.charCodeAt(text.length) === EQUALS && line.lastIndexOf(text, 0) === 0;

/** Each origin's lines as one text, so that its reports are whole again. A line with no tag may be the rest of any. */
export function splitByOrigin(text: string): string[] {
  const byOrigin = new Map<string, string[]>();
  const prefixes = new Map<string, Prefix>();

  function prefixOf(line: string, likelyWidth: number): Prefix | undefined {
    const known = line.charCodeAt(likelyWidth) === EQUALS && prefixes.get(line.slice(0, likelyWidth));
    if (known) return known;
    const { origin, text: rest } = splitPrefix(line);
    if (origin === "") return undefined;
    const prefix = {
      text: line.slice(0, line.length - rest.length),
      lines: byOrigin.get(origin) ?? [],
      next: undefined,
    };
    byOrigin.set(origin, prefix.lines);
    prefixes.set(prefix.text, prefix);
    return prefix;
  }

  let last: Prefix = { text: "", lines: [], next: undefined };
  for (const line of text.split("\n")) {
    if (!last.next || !isAllOfPrefix(last.next.text, line)) last.next = prefixOf(line, last.text.length);
    if (!last.next) return [text];
    last = last.next;
    last.lines.push(line);
  }
  return [...byOrigin.values()].map((lines) => lines.join("\n"));
}
