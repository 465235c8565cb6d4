import { hash } from "node:crypto";

/** A 128-bit hash of a JSON value, in hexadecimal. */
export function digest(value: unknown): string {
  return hash("sha256", JSON.stringify(value)).slice(0, 32);
}
