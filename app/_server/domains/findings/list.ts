import { z } from "zod";
import { KIND_NAMES } from "@/core/schema/kinds";
import { locationSchema } from "@/core/schema/upload";
import { REVIEWS, STATUSES, TOOLS } from "@/core/schema/vocabulary";
import { getDb, Prisma, type Project } from "@/app/_server/platform/db";
import { parseId, storable } from "@/app/_server/platform/db/storable";
import { noSuch, validate } from "@/app/_server/platform/http/refusal";
import { findingPath } from "@/app/_server/platform/http/urls";
import { findingIsSuppressed } from "../suppressions/sql";
import { boundedCondition } from "./list-bound";
import { listedIn, type Query } from "./list-filter";
import { cursorAfter, isAfter, orderBy, orderOf, sortKeys } from "./list-order";
import { findingsQuerySchema } from "./list-query";
import { locationOf } from "@/app/_server/platform/db/location";

export const findingItemSchema = z.object({
  id: z.string(),
  /** Its page. It is only a path until a route adds the origin. */
  url: z.url(),
  title: z.string(),
  kind: z.enum(KIND_NAMES),
  location: locationSchema.nullable(),
  symbol: z.string().nullable(),
  status: z.enum(STATUSES),
  review: z.enum(REVIEWS),
  reason: z.string().nullable(),
  assignee: z.string().nullable(),
  trackerUrl: z.string().nullable(),
  /** Rises with each edit by a person. */
  version: z.int(),
  suppressed: z.boolean(),
  tools: z.array(z.enum(TOOLS)),
  targets: z.array(z.string()),
  tests: z.array(z.string()),
  onDefaultBranch: z.boolean(),
  count: z.number(),
  runCount: z.int(),
  firstSeenAt: z.date(),
  lastSeenAt: z.date(),
});

export type FindingItem = z.infer<typeof findingItemSchema>;
type Row = Omit<FindingItem, "id" | "url" | "location"> & { id: number; file: string | null; line: number | null };

export interface FindingsPage {
  items: FindingItem[];
  /** How many findings pass the filters, on all pages. */
  total: number;
  nextCursor: string | null;
}

const columns = (): Prisma.Sql => Prisma.sql`
  ${findingIsSuppressed()} AS suppressed,
  f.id, f.title, f.kind, f.status, f.review, f.file, f.line, f.symbol, f.tools, f.targets, f.tests, f.count,
  f.reason, f.assignee, f.tracker_url AS "trackerUrl", f.version,
  f.on_default_branch AS "onDefaultBranch", f.run_count AS "runCount",
  f.first_seen_at AS "firstSeenAt", f.last_seen_at AS "lastSeenAt"`;

const FEW = 10_000;

/** How many findings pass the filters, and the cheapest condition that finds them again. */
async function findMatches(project: Project, query: Query): Promise<{ total: number; where: Prisma.Sql }> {
  const where = await boundedCondition(project, query);
  // Words cost too much to compare twice, however many findings have them.
  const [{ total, ids }] = await getDb().$queryRaw<[{ total: number; ids: string | null }]>`
    SELECT count(*)::int AS total,
      CASE WHEN ${query.q.trim() !== ""} OR count(*) <= ${FEW} THEN coalesce(array_agg(f.id), '{}')::text END AS ids
    FROM findings f WHERE ${where}`;
  if (ids === null) return { total, where };
  const among = Prisma.sql`f.id = ANY(${ids}::int[])`;
  // A few are looked up by id. For many, `coalesce` has the planner walk the index of the list's order instead.
  return { total, where: total <= FEW ? among : Prisma.sql`${listedIn(project)} AND coalesce(${among}, false)` };
}

export async function listFindings(project: Project, input: object = {}): Promise<FindingsPage> {
  const query = storable(validate(findingsQuerySchema, input));
  const order = orderOf(query.sort);
  const after = query.cursor ? isAfter(order, query.cursor) : Prisma.sql`true`;
  const { total, where } = await findMatches(project, query);
  // Only ids are sorted and skipped: whole rows are several times as wide.
  const rows = await getDb().$queryRaw<(Row & { keys: unknown[] })[]>`
    SELECT ${columns()}, ${sortKeys(order)} AS keys FROM findings f WHERE f.id = ANY(ARRAY(
      SELECT f.id FROM findings f WHERE ${where} AND ${after}
      ORDER BY ${orderBy(order)} OFFSET ${query.offset} LIMIT ${query.limit + 1}))
    ORDER BY ${orderBy(order)}`;
  const page = rows.slice(0, query.limit).map(({ keys, ...row }) => ({ keys, item: itemOf(project, row) }));
  const last = rows.length > query.limit ? page.at(-1) : undefined;
  return { items: page.map(({ item }) => item), total, nextCursor: last ? cursorAfter(order, last.keys) : null };
}

/** The `total` of the list with these filters. Whatever shows a number of a project's findings takes it from here. */
export async function countListed(project: Project, input: object = {}): Promise<number> {
  const where = await boundedCondition(project, storable(validate(findingsQuerySchema, input)));
  const [{ total }] = await getDb().$queryRaw<[{ total: number }]>`
    SELECT count(*)::int AS total FROM findings f WHERE ${where}`;
  return total;
}

/** One finding, as the list shows it. The id of a merged finding leads to the one that speaks for it. */
export async function requireFindingItem(project: Project, id: string | number): Promise<FindingItem> {
  const [row] = await getDb().$queryRaw<Row[]>`
    SELECT ${columns()} FROM findings f WHERE f.project_id = ${project.id}
      AND f.id = (SELECT coalesce(merged_into_id, id) FROM findings WHERE id = ${parseId(id)}::int)`;
  if (!row) throw noSuch(project, "finding", id);
  return itemOf(project, row);
}

function itemOf(project: Project, { id, file, line, ...rest }: Row): FindingItem {
  return { id: String(id), ...rest, location: locationOf({ file, line }), url: findingPath(project.slug, id) };
}

const MAX_ASSIGNEES = 100;

/** The people who have findings assigned to them, in alphabetical order. */
export async function listAssignees(project: Project): Promise<string[]> {
  const rows = await getDb().$queryRaw<{ name: string }[]>`
    SELECT DISTINCT assignee COLLATE "C" AS name FROM findings
    WHERE project_id = ${project.id} AND assignee IS NOT NULL AND merged_into_id IS NULL
    ORDER BY 1 LIMIT ${MAX_ASSIGNEES}`;
  return rows.map(({ name }) => name);
}

const MAX_TESTS = 100;

/** The tests with the most recently seen findings, in alphabetical order. */
export async function listTests(project: Project): Promise<string[]> {
  const rows = await getDb().$queryRaw<{ name: string }[]>`
    SELECT name FROM (
      SELECT tests, last_seen_at FROM findings WHERE project_id = ${project.id} AND tests <> '{}'
      ORDER BY last_seen_at DESC LIMIT ${MAX_TESTS}) f, unnest(tests) AS name
    GROUP BY name ORDER BY max(last_seen_at) DESC, name LIMIT ${MAX_TESTS}`;
  return rows.map(({ name }) => name).sort();
}
