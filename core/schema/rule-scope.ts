// Where and until when a rule holds. Apart from the schemas, so that a page loads no zod.
import { clip } from "../base/words";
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

/** A record's kind and the names that it asks for, innermost first. Those of CUDA itself are in every record. */
export function summaryOfRecord(record: string): string {
  const [kind, ...names] = [...record.matchAll(/<(?:kind|api|result|func|path|module)>([^<]*)/g)]
    .map(([, text = ""]) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&"))
    .filter((name) => !/libcuda|^\.\*$/.test(name));
  return clip(`${kind} ${[...new Set(names)].join(", ")}`.trim(), 200);
}

/** A rule's conditions on one line: "kind leak, function pool::*". */
export function describeRule(selector: Selector): string {
  if (selector.tsan !== undefined) return `tsan ${selector.tsan}`;
  if (selector.record !== undefined) return `record ${summaryOfRecord(selector.record)}`;
  return [
    ...(selector.kind ? [`kind ${selector.kind.join(" or ")}`] : []),
    ...frameFieldsOf(selector).map((field) => `${field} ${selector[field]}`),
    ...(selector.code === undefined ? [] : [`code ${selector.code}`]),
  ].join(", ");
}

/** Two rules with the same key match the same. */
export function keyOfRule(selector: Selector): string {
  return selector.record ?? describeRule({ ...selector, kind: selector.kind?.toSorted() });
}
