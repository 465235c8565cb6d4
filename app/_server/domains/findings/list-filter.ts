// A list's filters, as a selection from the catalog.
import type { z } from "zod";
import { getDb, type Project } from "@/app/_server/platform/db";
import { inForce } from "../suppressions/sql";
import type { Catalog, Group, Selection } from "./catalog/catalog";
import { wordsOf } from "./catalog/vocabulary";
import type { findingsQuerySchema } from "./list-query";

type Query = z.output<typeof findingsQuerySchema>;

/** Reads what the filters need that the catalog does not hold. */
export async function selectionOf(project: Project, query: Query): Promise<(catalog: Catalog) => Selection> {
  const { status, review, kind, tool, target, assignee, rule, branch } = query;
  const suppressed = new Set(query.suppressed).size === 1 ? query.suppressed[0] === "yes" : null;
  const rules = suppressed !== null || rule.length > 0 ? await readRules(project) : new Map<number, boolean>();
  const others = branch.filter((name) => name !== project.defaultBranch);
  const onOthers = others.length > 0 ? await seenOn(project, others) : [];
  const takesDefault = others.length < branch.length;

  // With `exposed` below, this is `findingIsSuppressed` of suppressions/sql.ts in memory: change both together.
  const isCovered = (group: Group): boolean => group.rules.some((id) => rules.get(id));
  const has = (wanted: unknown[], value: unknown): boolean => wanted.length === 0 || wanted.includes(value);
  const hasAny = (wanted: string[], values: string[]): boolean =>
    wanted.length === 0 || values.some((value) => wanted.includes(value));
  const fitsTraits = (group: Group): boolean =>
    group.mergedIntoId === null &&
    has(status, group.status) &&
    has(review, group.review) &&
    has(kind, group.kind) &&
    has(assignee, group.assignee) &&
    hasAny(tool, group.tools) &&
    hasAny(target, group.targets) &&
    (rule.length === 0 || group.rules.some((id) => rules.has(id) && rule.includes(id)));
  const fits = (group: Group, isOnOthers: boolean, isExposed: boolean): boolean =>
    fitsTraits(group) &&
    (branch.length === 0 || isOnOthers || (takesDefault && group.onDefaultBranch)) &&
    (suppressed === null || suppressed === (isCovered(group) && !isExposed));

  return (catalog) => {
    // A finding speaks for those merged into it: it is seen where they are, and suppressed only if they all are.
    const seen = new Set(onOthers.map((id) => catalog.groupOf(id)?.mergedIntoId ?? id));
    const merged = suppressed === null ? [] : catalog.groups.filter(({ mergedIntoId }) => mergedIntoId !== null);
    const exposed = new Set(merged.flatMap((group) => (isCovered(group) ? [] : (group.mergedIntoId ?? []))));
    const exceptions = new Map<number, boolean>();
    for (const id of [...seen, ...exposed]) {
      const group = catalog.groupOf(id);
      if (group) exceptions.set(id, fits(group, seen.has(id), exposed.has(id)));
    }
    return { groups: (group) => fits(group, false, false), exceptions, parts: wordsOf(query.q.toLowerCase()) };
  };
}

/** Whether each of the project's rules is in force, by id. */
async function readRules(project: Project): Promise<Map<number, boolean>> {
  const rows = await getDb().$queryRaw<{ id: number; inForce: boolean }[]>`
    SELECT sr.id, ${inForce()} AS "inForce" FROM suppression_rules sr WHERE sr.project_id = ${project.id}`;
  return new Map(rows.map(({ id, inForce }) => [id, inForce]));
}

/** The default branch has most of the sightings, so a trait answers for it. This is for the others. */
async function seenOn(project: Project, branches: string[]): Promise<number[]> {
  const [{ ids }] = await getDb().$queryRaw<[{ ids: number[] | null }]>`
    SELECT json_agg(DISTINCT finding_id) AS ids FROM sightings WHERE run_id = ANY(ARRAY(
      SELECT id FROM runs WHERE project_id = ${project.id} AND branch = ANY(${branches}::text[])))`;
  return ids ?? [];
}
