// Reads inside another's open transaction, seeing the database as it was before that began.
//
// A cursor keeps the snapshot that it was declared with, and a STABLE function queries with its caller's snapshot. So
// each row fetched from a cursor that was declared first thing can open one query that sees none of the later writes.
import { escapeLiteral, type QueryConfig, type QueryResult } from "pg";

export type Run = (query: QueryConfig) => Promise<QueryResult>;

/** Once a connection. An error that left the function would spoil the outer cursor for good. */
export const PREPARE_SESSION = `
  CREATE OR REPLACE FUNCTION pg_temp.open_answer(int) RETURNS void STABLE LANGUAGE plpgsql AS $$
  DECLARE answer refcursor := 'answer';
  BEGIN
    OPEN answer NO SCROLL FOR EXECUTE current_setting('raceboard.question');
  EXCEPTION WHEN OTHERS THEN NULL;
  END $$`;

/** Before a transaction's first write. */
export const KEEP_SNAPSHOT =
  "DECLARE as_before NO SCROLL CURSOR FOR SELECT pg_temp.open_answer(generate_series(1, 2147483647))";

/** Null if the query fails or tries to write. Either way the transaction is left as it was. */
export async function readAsBefore(run: Run, query: QueryConfig): Promise<QueryResult | null> {
  const question = withValuesInline(query);
  if (question === null) return null;
  const text = `
    SAVEPOINT reader;
    SET LOCAL transaction_read_only = on; SET LOCAL enable_seqscan = on; SET LOCAL cursor_tuple_fraction = 1;
    SET LOCAL raceboard.question = ${escapeLiteral(question)};
    FETCH as_before; FETCH ALL answer`;
  const results = (await run({ ...query, text, values: [], name: undefined }).catch(() => [])) as QueryResult[];
  await run({ text: "ROLLBACK TO reader; RELEASE reader" });
  return results.at(-1) ?? null;
}

/** A placeholder, or quoted text that may look like one. */
const QUOTED_OR_PLACEHOLDER = /'[^']*'|"[^"]*"|\$(\d+)/g;
/** Outside quotes, what begins a comment or another way to quote, which the pattern above would misread. */
const UNUSUAL = /--|\/\*|\$/;

/** A cursor that a function opens takes no untyped parameters. An untyped literal means the same. */
function withValuesInline({ text, values = [] }: QueryConfig<unknown[]>): string | null {
  const unquoted = text.replace(QUOTED_OR_PLACEHOLDER, " ");
  if (text.includes("\\") || UNUSUAL.test(unquoted) || !values.every(isInlinable)) return null;
  const inline = text.replace(QUOTED_OR_PLACEHOLDER, (quoted, place?: string) =>
    place ? literalOf(values[Number(place) - 1]) : quoted,
  );
  return inline.includes("\0") ? null : inline;
}

type Plain = string | number | bigint | boolean | null | undefined;

const isPlain = (value: unknown): value is Plain => value === null || typeof value !== "object";
const isInlinable = (value: unknown): value is Plain | Plain[] => [value].flat().every(isPlain);

function literalOf(value: Plain | Plain[]): string {
  if (value === null || value === undefined) return "NULL";
  const element = (item: Plain): string =>
    item === null || item === undefined ? "NULL" : `"${String(item).replace(/["\\]/g, "\\$&")}"`;
  return escapeLiteral(Array.isArray(value) ? `{${value.map(element).join(",")}}` : String(value));
}
