import { z } from "zod";
import { Prisma } from "@/app/_server/platform/db";
import { storableText } from "@/app/_server/platform/db/storable";
import { Refusal } from "@/app/_server/platform/http/refusal";
import type { Sort, SortColumn } from "./list-query";

const text = z.string().transform(storableText);
const time = z.iso.datetime({ offset: true }).refine((value) => Date.parse(value) >= 0);

/**
 * What findings are sorted by: a value of a finding named `f`, and its form in a cursor. Each has an index, which
 * serves only if it is spelt the same. A missing value comes first, as its `ifNull` would.
 */
const KEYS = {
  id: { sql: "f.id", value: z.int32() },
  title: { sql: `left(lower(f.title COLLATE "C"), 200)`, value: text },
  // The file's name, which is what the list shows.
  file: { sql: String.raw`left(lower(substring(f.file COLLATE "C", '[^/\\]*$')), 60)`, value: text, ifNull: "''" },
  line: { sql: "f.line", value: z.int32(), ifNull: "0" },
  kind: { sql: "f.kind", value: text },
  status: { sql: "f.status", value: text },
  review: { sql: "f.review", value: text },
  count: { sql: "f.count", value: z.number() },
  runCount: { sql: "f.run_count", value: z.int32() },
  firstSeenAt: { sql: "f.first_seen_at", value: time },
  lastSeenAt: { sql: "f.last_seen_at", value: time },
};

type Key = keyof typeof KEYS;
export type Order = { key: Key; desc: boolean }[];

const keysOf = (column: SortColumn): Key[] => (column === "location" ? ["file", "line"] : [column]);

/** The id comes last, so that no two rows tie. */
export function orderOf(sort: Sort): Order {
  const columns: Sort = sort.length > 0 ? sort : [{ id: "lastSeenAt", desc: true }];
  const tieBreak = { id: "id", desc: columns[0]?.desc ?? true } as const;
  return [...columns, tieBreak].flatMap(({ id, desc }) => keysOf(id).map((key) => ({ key, desc })));
}

export function orderBy(order: Order): Prisma.Sql {
  const terms = order.map(({ key, desc }) => {
    const nulls = "ifNull" in KEYS[key] ? `NULLS ${desc ? "LAST" : "FIRST"}` : "";
    return `${KEYS[key].sql} ${desc ? "DESC" : "ASC"} ${nulls}`;
  });
  return Prisma.raw(terms.join(", "));
}

function valueOf(key: Key): string {
  const column = KEYS[key];
  return "ifNull" in column ? `coalesce(${column.sql}, ${column.ifNull})` : column.sql;
}

const nameOf = (order: Order): string => order.map(({ key, desc }) => (desc ? `-${key}` : key)).join();

/** The values by which a finding named `f` is sorted, as a JSON array. */
export function sortKeys(order: Order): Prisma.Sql {
  return Prisma.raw(`json_build_array(${order.map(({ key }) => valueOf(key)).join(", ")})`);
}

export function cursorAfter(order: Order, keys: unknown[]): string {
  return Buffer.from(JSON.stringify([nameOf(order), ...keys])).toString("base64url");
}

/** Whether a finding named `f` comes after the last one of the page that gave this cursor. */
export function isAfter(order: Order, cursor: string): Prisma.Sql {
  const values = readCursor(order, cursor);
  return order.reduceRight(
    (later, { key, desc }, index) => {
      const [column, beyond, value] = [Prisma.raw(valueOf(key)), Prisma.raw(desc ? "<" : ">"), values[index]];
      return Prisma.sql`${column} ${beyond}= ${value} AND (${column} ${beyond} ${value} OR ${later})`;
    },
    Prisma.sql`false`,
  );
}

function readCursor(order: Order, cursor: string): unknown[] {
  const schema = z.tuple([z.literal(nameOf(order)), ...order.map(({ key }) => KEYS[key].value)]);
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString())).slice(1);
  } catch {
    throw new Refusal("invalid", "cursor: not a nextCursor of a list in this order");
  }
}
