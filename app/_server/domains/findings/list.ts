import type { Kind } from "@/core/kinds";
import type { Location } from "@/core/schema/upload";
import type { Review, Status, Tool } from "@/core/vocabulary";
import { getDb, Prisma, type Project } from "@/app/_server/platform/db";
import { parseId, storable } from "@/app/_server/platform/db/storable";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import { findingPath } from "@/app/_server/platform/http/urls";
import { findingIsSuppressed } from "../suppressions/sql";
import { withCatalog } from "./catalog";
import { selectionOf } from "./list-filter";
import { cursorAfter, orderOf, readCursor } from "./list-order";
import { type FindingsQuery, findingsQuerySchema } from "./list-query";
import { locationOf } from "./location";

interface Row {
  id: number;
  title: string;
  kind: Kind;
  status: Status;
  review: Review;
  suppressed: boolean;
  reason: string | null;
  assignee: string | null;
  trackerUrl: string | null;
  /** Rises with each edit by a person. */
  version: number;
  file: string | null;
  line: number | null;
  symbol: string | null;
  tools: Tool[];
  targets: string[];
  onDefaultBranch: boolean;
  count: number;
  runCount: number;
  firstSeenAt: Date;
  lastSeenAt: Date;
}

export type FindingItem = Omit<Row, "id" | "file" | "line"> & {
  id: string;
  location: Location | null;
  /** The path of its page. */
  url: string;
};

export interface FindingsPage {
  items: FindingItem[];
  /** How many findings pass the filters, on all pages. */
  total: number;
  nextCursor: string | null;
}

const columns = (): Prisma.Sql => Prisma.sql`
  ${findingIsSuppressed()} AS suppressed,
  f.id, f.title, f.kind, f.status, f.review, f.file, f.line, f.symbol, f.tools, f.targets, f.count,
  f.reason, f.assignee, f.tracker_url AS "trackerUrl", f.version,
  f.on_default_branch AS "onDefaultBranch", f.run_count AS "runCount",
  f.first_seen_at AS "firstSeenAt", f.last_seen_at AS "lastSeenAt"`;

export async function listFindings(project: Project, input: FindingsQuery = {}): Promise<FindingsPage> {
  const query = storable(validate(findingsQuerySchema, input));
  const order = orderOf(query.sort);
  const after = query.cursor ? readCursor(order, query.cursor) : undefined;
  const select = await selectionOf(project, query);
  const slice = { order, after, skip: query.offset, take: query.limit + 1 };
  const { items, total } = await withCatalog(project.id, (catalog) => catalog.list(select(catalog), slice));
  const ids = items.slice(0, query.limit).map(({ id }) => id);
  const last = items.length > query.limit ? items[query.limit - 1] : undefined;
  return { items: await readItems(project, ids), total, nextCursor: last ? cursorAfter(order, last) : null };
}

async function readItems(project: Project, ids: number[]): Promise<FindingItem[]> {
  if (ids.length === 0) return [];
  const rows = await getDb().$queryRaw<Row[]>`
    SELECT ${columns()} FROM unnest(${ids}::int[]) WITH ORDINALITY page(id, place) JOIN findings f USING (id)
    ORDER BY page.place`;
  return rows.map((row) => itemOf(project, row));
}

export function noSuchFinding(project: Project, id: string | number): Refusal {
  return new Refusal("not-found", `the project "${project.slug}" has no finding "${id}"`);
}

/** One finding, as the list shows it. The id of a merged finding leads to the one that speaks for it. */
export async function requireFindingItem(project: Project, id: string | number): Promise<FindingItem> {
  const [row] = await getDb().$queryRaw<Row[]>`
    SELECT ${columns()} FROM findings f WHERE f.project_id = ${project.id}
      AND f.id = (SELECT coalesce(merged_into_id, id) FROM findings WHERE id = ${parseId(id)}::int)`;
  if (!row) throw noSuchFinding(project, id);
  return itemOf(project, row);
}

function itemOf(project: Project, { id, file, line, ...rest }: Row): FindingItem {
  return { id: String(id), ...rest, location: locationOf({ file, line }), url: findingPath(project.slug, id) };
}

const MAX_ASSIGNEES = 100;

/** The people who have findings assigned to them, in alphabetical order. */
export async function listAssignees(project: Project): Promise<string[]> {
  const names = await withCatalog(project.id, ({ groups }) =>
    groups.flatMap(({ assignee, mergedIntoId }) => (mergedIntoId === null ? (assignee ?? []) : [])),
  );
  return [...new Set(names)].sort().slice(0, MAX_ASSIGNEES);
}
