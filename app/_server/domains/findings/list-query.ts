import { z } from "zod";
import { KIND_NAMES } from "@/core/schema/kinds";
import { REVIEWS, STATUSES, TOOLS } from "@/core/schema/vocabulary";

export const SORT_COLUMNS = [
  "id",
  "title",
  "location",
  "kind",
  "status",
  "review",
  "count",
  "runCount",
  "firstSeenAt",
  "lastSeenAt",
] as const;
export type SortColumn = (typeof SORT_COLUMNS)[number];

const MAX_PAGE_SIZE = 1000;

/** A day in UTC. */
export const sinceSchema = z.iso.date().refine((date) => date >= "1970", "must not be before 1970");

/** Filters of different names must all hold; of one filter's values, any. An empty filter lets everything pass. */
export const findingsQuerySchema = z.object({
  status: z.array(z.enum(STATUSES)).default([]),
  review: z.array(z.enum(REVIEWS)).default([]),
  kind: z.array(z.enum(KIND_NAMES)).default([]),
  tool: z.array(z.enum(TOOLS)).default([]),
  target: z.array(z.string()).default([]),
  test: z.array(z.string()).default([]),
  branch: z.array(z.string()).default([]),
  assignee: z.array(z.string()).default([]),
  suppressed: z.array(z.enum(["yes", "no"])).default([]),
  /** The ids of suppression rules that match. */
  rule: z.array(z.int32().positive()).default([]),
  /** On the default branch, it was new or came back on that day or later. */
  openedSince: sinceSchema.optional(),
  /** It is fixed on the default branch, since that day or later. */
  fixedSince: sinceSchema.optional(),
  /** Words that must all occur in the title, or in a function or file of the stacks. `#22` is a finding. */
  q: z.string().max(1000).default(""),
  /** TanStack Table's sorting state. Empty means last seen first. */
  sort: z
    .array(z.object({ id: z.enum(SORT_COLUMNS), desc: z.boolean() }))
    .max(SORT_COLUMNS.length)
    .default([]),
  limit: z.int().min(1).max(MAX_PAGE_SIZE).default(100),
  /** Rows to skip, for numbered pages. A cursor is cheaper, and new findings do not shift it. */
  offset: z.int32().nonnegative().default(0),
  cursor: z.string().optional(),
});

export type FindingsQuery = z.input<typeof findingsQuerySchema>;
export type Sort = z.output<typeof findingsQuerySchema>["sort"];

/** A URL's query in the shape of `findingsQuerySchema`, still to be validated: `?review=a,b&sort=-count,title`. */
export function queryOfParams(params: URLSearchParams): Record<keyof FindingsQuery, unknown> {
  const texts = (name: string): string[] => params.getAll(name).filter(Boolean);
  const words = (name: string): string[] => texts(name).flatMap((value) => value.split(","));
  const number = (name: string): number | undefined => texts(name).map(Number)[0];
  return {
    status: words("status"),
    review: words("review"),
    kind: words("kind"),
    tool: words("tool"),
    suppressed: words("suppressed"),
    rule: words("rule").map(Number),
    // These may hold commas, so several are given by repeating the parameter.
    target: texts("target"),
    test: texts("test"),
    branch: texts("branch"),
    assignee: texts("assignee"),
    openedSince: texts("openedSince")[0],
    fixedSince: texts("fixedSince")[0],
    q: texts("q")[0],
    sort: words("sort").map((word) => ({ id: word.replace(/^-/, ""), desc: word.startsWith("-") })),
    limit: number("limit"),
    offset: number("offset"),
    cursor: texts("cursor")[0],
  };
}
