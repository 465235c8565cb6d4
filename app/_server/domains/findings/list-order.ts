import { z } from "zod";
import { Refusal } from "@/app/_server/platform/http/refusal";
import type { Sort, SortColumn } from "./list-query";

/** What findings are sorted by. Times are in milliseconds, and a missing location is "" and 0. */
const sortKeysSchema = z.object({
  ...{ id: z.number(), title: z.string(), file: z.string(), line: z.number() },
  ...{ kind: z.string(), status: z.string(), review: z.string() },
  ...{ count: z.number(), runCount: z.number(), firstSeenAt: z.number(), lastSeenAt: z.number() },
});

export type SortKeys = z.output<typeof sortKeysSchema>;
export type Order = { key: keyof SortKeys; desc: boolean }[];

const keysOf = (column: SortColumn): (keyof SortKeys)[] => (column === "location" ? ["file", "line"] : [column]);

/** The id comes last, so that no two rows tie. */
export function orderOf(sort: Sort): Order {
  const columns: Sort = sort.length > 0 ? sort : [{ id: "lastSeenAt", desc: true }];
  const tieBreak = { id: "id", desc: columns[0]?.desc ?? true } as const;
  return [...columns, tieBreak].flatMap(({ id, desc }) => keysOf(id).map((key) => ({ key, desc })));
}

export const nameOf = (order: Order): string => order.map(({ key, desc }) => (desc ? `-${key}` : key)).join();

export function compareIn(order: Order, a: SortKeys, b: SortKeys): number {
  for (const { key, desc } of order) {
    const left = a[key];
    const right = b[key];
    if (left !== right) return left < right === desc ? 1 : -1;
  }
  return 0;
}

export function cursorAfter(order: Order, finding: SortKeys): string {
  return Buffer.from(JSON.stringify([nameOf(order), ...order.map(({ key }) => finding[key])])).toString("base64url");
}

/** The last finding of the page before, in the keys that this order compares. */
export function readCursor(order: Order, cursor: string): SortKeys {
  const schema = z.tuple([z.literal(nameOf(order)), ...order.map(({ key }) => sortKeysSchema.shape[key])]);
  try {
    const values: unknown[] = schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString())).slice(1);
    return Object.fromEntries(order.map(({ key }, index) => [key, values[index]])) as SortKeys;
  } catch {
    throw new Refusal("invalid", "cursor: not a nextCursor of a list in this order");
  }
}
