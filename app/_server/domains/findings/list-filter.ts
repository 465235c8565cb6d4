import type { z } from "zod";
import { Prisma, type Project } from "@/app/_server/platform/db";
import { parseId } from "@/app/_server/platform/db/storable";
import { findingIsSuppressed, findingMatches } from "../suppressions/sql";
import type { findingsQuerySchema } from "./list-query";

export type Query = z.output<typeof findingsQuerySchema>;

export const listedIn = ({ id }: Project): Prisma.Sql => Prisma.sql`f.project_id = ${id} AND f.merged_into_id IS NULL`;

/** A list's filters, as a condition on a finding named `f`. */
export function conditionOf(project: Project, query: Query): Prisma.Sql {
  const { status, review, kind, assignee, tool, target, branch, rule, suppressed, openedSince, fixedSince, q } = query;
  const conditions = [
    listedIn(project),
    status.length > 0 && Prisma.sql`f.status = ANY(${status}::text[])`,
    review.length > 0 && Prisma.sql`f.review = ANY(${review}::text[])`,
    kind.length > 0 && Prisma.sql`f.kind = ANY(${kind}::text[])`,
    assignee.length > 0 && Prisma.sql`f.assignee = ANY(${assignee}::text[])`,
    tool.length > 0 && Prisma.sql`f.tools && ${tool}::text[]`,
    target.length > 0 && Prisma.sql`f.targets && ${target}::text[]`,
    query.test.length > 0 && Prisma.sql`f.tests && ${query.test}::text[]`,
    branch.length > 0 && seenOn(project, branch),
    rule.length > 0 && findingMatches(rule),
    new Set(suppressed).size === 1 && amongSuppressed(suppressed[0] === "yes"),
    openedSince !== undefined && Prisma.sql`f.opened_at >= ${openedSince}::timestamptz`,
    fixedSince !== undefined && Prisma.sql`f.closed_at >= ${fixedSince}::timestamptz`,
    ...matching(q),
  ];
  return Prisma.join(conditions.filter(Boolean), " AND ");
}

/** The default branch has most of the sightings, so a column answers for it. A finding is seen where its merged are. */
function seenOn({ id, defaultBranch }: Project, branches: string[]): Prisma.Sql {
  const others = branches.filter((name) => name !== defaultBranch);
  if (others.length === 0) return Prisma.sql`f.on_default_branch`;
  const onOthers = Prisma.sql`f.id IN (
    SELECT coalesce(m.merged_into_id, s.finding_id)
    FROM sightings s LEFT JOIN findings m ON m.id = s.finding_id AND m.merged_into_id IS NOT NULL
    WHERE s.run_id = ANY(ARRAY(SELECT id FROM runs WHERE project_id = ${id} AND branch = ANY(${others}::text[]))))`;
  return others.length < branches.length ? Prisma.sql`(f.on_default_branch OR ${onOthers})` : onOthers;
}

function amongSuppressed(wanted: boolean): Prisma.Sql {
  return wanted ? findingIsSuppressed() : Prisma.sql`NOT ${findingIsSuppressed()}`;
}

const wordsOf = (search: string): string[] => [...new Set(search.toLowerCase().split(/\s+/))].filter(Boolean);
const isNumber = (word: string): boolean => /^#\d+$/.test(word);

/** `#22` is that finding, or the one that it was merged into. Of several numbers, any will do. */
function matching(search: string): Prisma.Sql[] {
  const words = wordsOf(search);
  const patterns = textsOf(search).map((word) => `%${word.replace(/[\\%_]/g, "\\$&")}%`);
  const texts = patterns.length > 0 ? [fitsAll(patterns)] : [];
  if (!words.some(isNumber)) return texts;
  const ids = words.filter(isNumber).flatMap((word) => parseId(word.slice(1)) ?? []);
  return [
    Prisma.sql`f.id IN (SELECT coalesce(merged_into_id, id) FROM findings WHERE id = ANY(${ids}::int[]))`,
    ...texts,
  ];
}

/**
 * Bytes are compared twice as fast as characters, to the same effect. The planner would take each further word to
 * leave fewer findings, and `coalesce` keeps it from guessing.
 */
function fitsAll(patterns: string[]): Prisma.Sql {
  const bytes = Prisma.join(patterns.map((pattern) => Prisma.sql`${Buffer.from(pattern)}::bytea`));
  return Prisma.sql`coalesce(textsend(f.search) LIKE ALL(ARRAY[${bytes}]), false)`;
}

/** The words to look for, less those that another implies. The longest come first, since they rule out the most. */
export function textsOf(search: string): string[] {
  const words = wordsOf(search).filter((word) => !isNumber(word));
  return words
    .filter((word) => !words.some((other) => other !== word && other.includes(word)))
    .sort((a, b) => b.length - a.length);
}
