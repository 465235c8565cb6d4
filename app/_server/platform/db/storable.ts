const UNSTORABLE = /[\0\p{Surrogate}]/gu;
const SUSPECT = /[\0\ud800-\udfff]/;

/** PostgreSQL refuses a NUL or half a surrogate pair, and a crashing program can print either. */
export function storableText(text: string): string {
  return text.replace(UNSTORABLE, "\uFFFD");
}

/** Looking is many times quicker than copying, and nearly all data is storable as it is. */
function isStorable(value: unknown): boolean {
  if (typeof value === "string") return !SUSPECT.test(value) || storableText(value) === value;
  if (value === null || typeof value !== "object") return true;
  if (Array.isArray(value)) return value.every(isStorable);
  for (const key in value) {
    if (!isStorable(key) || !isStorable((value as Record<string, unknown>)[key])) return false;
  }
  return true;
}

/** Plain JSON data in which every string and key is storable. What had to change is a copy. */
export function storable<T>(value: T): T {
  if (isStorable(value)) return value;
  if (typeof value === "string") return storableText(value) as T;
  if (Array.isArray(value)) return value.map(storable) as T;
  return Object.fromEntries(
    Object.entries(value as object).map(([key, item]) => [storableText(key), storable(item)]),
  ) as T;
}

/** JSON can hold what is not storable only as an escape of this sort. */
export const mayHoldUnstorable = (json: string | Buffer): boolean => json.includes("\\u");

export function storableJson(value: unknown): string {
  const json = JSON.stringify(value);
  return mayHoldUnstorable(json) ? JSON.stringify(storable(value)) : json;
}

const MAX_ID = 2 ** 31 - 1;

/** The row id that a URL names, or null if no row can have it. */
export function parseId(id: string | number): number | null {
  return /^[1-9]\d{0,9}$/.test(String(id)) && Number(id) <= MAX_ID ? Number(id) : null;
}
