import { formatNumber } from "@/core/base/words";
import { Refusal } from "./refusal";

/** An upload is 11 deep. One of the largest size, with the shortest of names, holds about 20 million values. */
export const JSON_LIMITS = { depth: 64, items: 1_000_000, values: 25_000_000 };

const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

export function parseJsonBody(bytes: Uint8Array): unknown {
  const text = new TextDecoder().decode(bytes);
  checkShape(text);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Refusal("invalid", `the body is not JSON: ${(error as Error).message}`);
  }
}

/** Comes before parsing, which spends some fifty bytes of memory on each `[` or `{}`. */
function checkShape(text: string): void {
  const outerItems: number[] = [];
  let items = 0;
  let values = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      at = endOfString(text, at + 1);
    } else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) {
      items = outerItems.pop() ?? 0;
    } else if (code === COMMA || code === OPEN_ARRAY || code === OPEN_OBJECT) {
      if (code !== COMMA) {
        if (outerItems.push(items) > JSON_LIMITS.depth) throw past("is nested more than", "depth", "deep");
        items = 0;
      }
      if (++items > JSON_LIMITS.items) throw past("has a list of more than", "items", "items");
      if (++values > JSON_LIMITS.values) throw past("holds more than", "values", "values");
    }
  }
}

/** Where the first quote is that no backslash escapes. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start); end >= 0; end = text.indexOf('"', end + 1)) {
    let plain = end;
    while (text.charCodeAt(plain - 1) === BACKSLASH) plain--;
    if ((end - plain) % 2 === 0) return end;
  }
  return text.length;
}

function past(words: string, limit: keyof typeof JSON_LIMITS, unit: string): Refusal {
  return new Refusal("too-large", `the body's JSON ${words} ${formatNumber(JSON_LIMITS[limit])} ${unit}`);
}
