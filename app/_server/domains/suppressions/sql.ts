// What "suppressed" means in a query. Expiry is judged as the query runs, so nothing has to happen at midnight.
import { today } from "@/core/schema/rule-scope";
import { Prisma } from "@/app/_server/platform/db";

/** For a rule named `sr`. */
export const inForce = (): Prisma.Sql => Prisma.sql`(sr.expires IS NULL OR sr.expires >= ${today()})`;

const coverings = (): Prisma.Sql => Prisma.sql`(
  SELECT finding_id, run_id FROM suppressions JOIN suppression_rules sr ON sr.id = rule_id WHERE ${inForce()})`;

/** Whether a rule in force covers what a run saw of a finding. Both arguments are columns, in the caller's words. */
export function sightingIsSuppressed(findingId: string, runId: string): Prisma.Sql {
  return Prisma.sql`EXISTS (
    SELECT FROM ${coverings()} sx WHERE sx.finding_id = ${Prisma.raw(findingId)} AND sx.run_id = ${Prisma.raw(runId)})`;
}

/**
 * For a finding named `f`, which goes by the sighting that tells it: a rule in a pull request's file thus does not hide
 * a finding of the default branch. The findings that were merged into it must be suppressed too.
 */
export function findingIsSuppressed(): Prisma.Sql {
  // A single EXISTS lets the planner join on it or its negation, and IS NOT NULL tells it how few are merged.
  return Prisma.sql`EXISTS (
    SELECT FROM ${coverings()} own WHERE own.finding_id = f.id AND own.run_id = f.shown_run_id AND NOT EXISTS (
      SELECT FROM findings sm WHERE sm.merged_into_id = own.finding_id AND sm.merged_into_id IS NOT NULL
        AND NOT ${sightingIsSuppressed("sm.id", "sm.shown_run_id")}))`;
}

/** For a finding named `f`: whether one of these rules matches it, in force or not. */
export function findingMatches(ruleIds: number[]): Prisma.Sql {
  return Prisma.sql`EXISTS (
    SELECT FROM suppressions sx
    WHERE sx.finding_id = f.id AND sx.run_id = f.shown_run_id AND sx.rule_id = ANY(${ruleIds}::int[]))`;
}
