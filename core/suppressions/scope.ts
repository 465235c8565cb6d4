// Where and until when a rule holds. Apart from the schemas, so that matching loads no zod.
import type { Rule, Selector } from "./rule";

const FRAME_FIELDS = ["function", "file", "library"] as const;

/** The fields by which a rule picks a frame. */
export function frameFieldsOf(selector: Selector): (typeof FRAME_FIELDS)[number][] {
  return FRAME_FIELDS.filter((field) => selector[field] !== undefined);
}

/** The day in UTC, as `expires` is written. */
export function today(): string {
  return new Date().toISOString().slice(0, 10);
}

export function isExpired({ expires }: Pick<Rule, "expires">): boolean {
  return expires !== undefined && expires < today();
}
