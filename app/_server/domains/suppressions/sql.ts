// What "suppressed" means in a query. Expiry is judged as the query runs, so nothing has to happen at midnight.
import { today } from "@/core/suppressions/rule";
import { Prisma } from "@/app/_server/platform/db";

/** For a rule named `sr`. */
export const inForce = (): Prisma.Sql => Prisma.sql`(sr.expires IS NULL OR sr.expires >= ${today()})`;

/** Whether a rule in force covers what a run saw of a finding. Both arguments are columns, in the caller's words. */
export function sightingIsSuppressed(findingId: string, runId: string): Prisma.Sql {
  return Prisma.sql`EXISTS (
    SELECT FROM suppressions sx JOIN suppression_rules sr ON sr.id = sx.rule_id
    WHERE sx.finding_id = ${Prisma.raw(findingId)} AND sx.run_id = ${Prisma.raw(runId)} AND ${inForce()})`;
}

/**
 * For a finding named `f`, which goes by the sighting that tells it: a rule in a pull request's file thus does not hide
 * a finding of the default branch. The findings that were merged into it must be suppressed too.
 * Lists decide the same in memory, in `selectionOf` of findings/list-filter.ts: change both together.
 */
export function findingIsSuppressed(): Prisma.Sql {
  return Prisma.sql`(${sightingIsSuppressed("f.id", "f.shown_run_id")} AND NOT EXISTS (
    SELECT FROM findings sm WHERE sm.merged_into_id = f.id AND NOT ${sightingIsSuppressed("sm.id", "sm.shown_run_id")}))`;
}

/** For a finding named `f`: whether one of these rules matches it, in force or not. */
export function findingMatches(ruleIds: number[]): Prisma.Sql {
  return Prisma.sql`EXISTS (
    SELECT FROM suppressions sx
    WHERE sx.finding_id = f.id AND sx.run_id = f.shown_run_id AND sx.rule_id = ANY(${ruleIds}::int[]))`;
}
