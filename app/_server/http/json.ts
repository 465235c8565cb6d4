import { Refusal } from "./refusal";

/** An upload is 11 deep. One of the largest size, with the shortest of names, holds about 20 million values. */
export const JSON_LIMITS = { depth: 64, items: 1_000_000, values: 25_000_000 };

const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

export function parseJsonBody(bytes: Uint8Array): unknown {
  checkShape(bytes);
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw new Refusal("invalid", `the body is not JSON: ${(error as Error).message}`);
  }
}

/** Comes before parsing, which spends some fifty bytes of memory on each `[` or `{}`. */
function checkShape(bytes: Uint8Array): void {
  const outerItems: number[] = [];
  let items = 0;
  let values = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
      items = outerItems.pop() ?? 0;
    } else if (byte === COMMA || byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      if (byte !== COMMA) {
        if (outerItems.push(items) > JSON_LIMITS.depth) throw past("is nested more than", "depth", "deep");
        items = 0;
      }
      if (++items > JSON_LIMITS.items) throw past("has a list of more than", "items", "items");
      if (++values > JSON_LIMITS.values) throw past("holds more than", "values", "values");
    }
  }
}

function past(words: string, limit: keyof typeof JSON_LIMITS, unit: string): Refusal {
  return new Refusal("too-large", `the body's JSON ${words} ${JSON_LIMITS[limit].toLocaleString("en")} ${unit}`);
}
