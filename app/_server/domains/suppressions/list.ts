import { z } from "zod";
import { type Rule, ruleSchema } from "@/core/schema/rule";
import { isExpired } from "@/core/schema/rule-scope";
import { getDb, Prisma, type Project } from "@/app/_server/platform/db";
import { inForce, sightingIsSuppressed } from "./sql";

export const ruleItemSchema = z.object({
  id: z.string(),
  ...ruleSchema.shape,
  /** `file` is the suppression file of the default branch's latest upload. */
  source: z.enum(["board", "file"]),
  /** An `unused` rule matches no finding that is still open. */
  state: z.enum(["active", "unused", "expired"]),
  /** The findings that it matches, fixed ones too. */
  findings: z.int(),
  /** Those of them that still count, being merged with a finding that no rule matches. */
  stillCounting: z.int(),
  lastMatchedAt: z.date().nullable(),
  createdBy: z.string().nullable(),
  createdAt: z.date(),
});

export type RuleItem = z.infer<typeof ruleItemSchema>;
type Row = Pick<RuleItem, "source" | "findings" | "stillCounting" | "lastMatchedAt" | "createdBy" | "createdAt"> & {
  id: number;
  rule: Rule;
  open: number;
};

export async function listRules(project: Project, id?: number): Promise<RuleItem[]> {
  const rows = await getDb().$queryRaw<Row[]>`
    SELECT r.id, r.source, r.rule, r.created_by AS "createdBy", r.created_at AS "createdAt",
      count(f.id) FILTER (WHERE f.merged_into_id IS NULL)::int AS findings,
      count(f.id) FILTER (WHERE f.id IN (
        SELECT m.merged_into_id FROM findings m WHERE m.project_id = ${project.id} AND m.merged_into_id IS NOT NULL
          AND NOT ${sightingIsSuppressed("m.id", "m.shown_run_id")}))::int AS "stillCounting",
      count(f.id) FILTER (WHERE f.status IN ('open', 'regressed'))::int AS open, max(f.last_seen_at) AS "lastMatchedAt"
    FROM suppression_rules r
    LEFT JOIN (suppressions x JOIN findings f ON f.id = x.finding_id AND f.shown_run_id = x.run_id) ON x.rule_id = r.id
    WHERE r.project_id = ${project.id} AND r.listed ${id === undefined ? Prisma.empty : Prisma.sql`AND r.id = ${id}`}
    GROUP BY r.id ORDER BY r.id`;
  return rows.map(({ id, rule, open, ...rest }) => {
    const state = isExpired(rule) ? "expired" : open > 0 ? "active" : "unused";
    return { id: String(id), ...rule, state, ...rest };
  });
}

export interface Suppressor {
  findingId: number;
  source: RuleItem["source"];
  rule: Rule;
}

/** The rules in force that match these findings. */
export function listSuppressors(findingIds: number[]): Promise<Suppressor[]> {
  return getDb().$queryRaw<Suppressor[]>`
    SELECT f.id AS "findingId", sr.source, sr.rule
    FROM findings f JOIN suppressions x ON x.finding_id = f.id AND x.run_id = f.shown_run_id
    JOIN suppression_rules sr ON sr.id = x.rule_id
    WHERE f.id = ANY(${findingIds}::int[]) AND ${inForce()} ORDER BY sr.id`;
}
