// What the default branch runs these days.
import type { Scope } from "@/core/evidence/scope";
import { EMPTY_SHARD } from "@/core/schema/upload";
import { Prisma, type Project, type Transaction } from "@/app/_server/platform/db";
import { loadRuns } from "./runs";

/** Long enough for a weekly job. They count back from the branch's last run, so a quiet month forgets nothing. */
const DAYS = 8;

/** For a run named `r`: its target and its GPU are not retired, and its target does not go by another name now. */
export const IS_CURRENT = Prisma.sql`r.target <> ${EMPTY_SHARD}
  AND NOT EXISTS (SELECT FROM retirements t WHERE t.project_id = r.project_id AND r.started_at <= t.at
    AND t.name = CASE t.kind WHEN 'gpu' THEN r.gpu ELSE r.target END)
  AND (r.narrowing IS NOT NULL OR (
    SELECT true FROM runs WHERE project_id = r.project_id AND former_target = r.target AND on_default_branch LIMIT 1) IS NULL)`;

/** Each scope once, by its newest run. A log that nobody gave a target is no check that anyone will run again. */
export async function usualChecks(tx: Transaction, { id }: Pick<Project, "id">): Promise<Scope[]> {
  const own = Prisma.sql`r.project_id = ${id} AND r.on_default_branch`;
  const newest = Prisma.sql`
    SELECT max(r.id) AS id FROM runs r WHERE ${own} AND r.tool IS NOT NULL AND (r.source = 'run' OR r.named IS NOT false)
      AND r.started_at >= (
        SELECT started_at FROM runs r WHERE ${own} ORDER BY started_at DESC LIMIT 1) - make_interval(days => ${DAYS}::int)
    GROUP BY r.target, r.tool, r.gpu, r.narrowing, r.filtered, r.settings`;
  return loadRuns(tx, Prisma.sql`SELECT r.id FROM (${newest}) n JOIN runs r USING (id) WHERE ${IS_CURRENT}`);
}
