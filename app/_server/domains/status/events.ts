import type { Transaction } from "@/app/_server/platform/db";
import { slicesOf } from "@/app/_server/platform/pace";

/** Starts the history of findings whose first sightings are stored. */
export async function recordNewFindings(tx: Transaction, projectId: number, findingIds: number[]): Promise<void> {
  for (const ids of slicesOf(findingIds)) {
    await tx.$executeRaw`
      INSERT INTO finding_events (project_id, finding_id, type, at, run_id)
      SELECT ${projectId}::int, s.finding_id, 'new', (SELECT started_at FROM runs WHERE id = s.run_id), s.run_id
      FROM sightings s WHERE s.finding_id = ANY(${ids}::int[]) AND s.is_new`;
  }
}
