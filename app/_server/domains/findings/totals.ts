import type { Transaction } from "@/app/_server/platform/db";

/** Works out anew what these findings show of their sightings and of those of the findings merged into them. */
export async function recount(tx: Transaction, ids: number[]): Promise<void> {
  if (ids.length === 0) return;
  await tx.$executeRaw`
    UPDATE findings f SET (count, run_count, tools, targets, on_default_branch, first_seen_at, last_seen_at) = (
      SELECT sum(s.count), count(DISTINCT r.id),
        array_agg(DISTINCT coalesce(r.tool, s.sites -> 0 -> 'report' ->> 'tool')), array_agg(DISTINCT r.target),
        bool_or(r.on_default_branch), min(r.started_at), max(r.started_at)
      FROM findings m JOIN sightings s ON s.finding_id = m.id JOIN runs r ON r.id = s.run_id
      WHERE m.id = f.id OR m.merged_into_id = f.id),
      tests = ARRAY(SELECT DISTINCT unnest(s.tests) FROM findings m JOIN sightings s ON s.finding_id = m.id
        WHERE m.id = f.id OR m.merged_into_id = f.id ORDER BY 1)
    WHERE f.id = ANY(${ids}::int[])`;
}
