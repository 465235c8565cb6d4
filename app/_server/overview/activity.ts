import { getDb, type Project } from "../db";

/** A value that changes whenever a run arrives or something happens to a finding. Boards share it through the database. */
export async function activityOf(project: Project): Promise<string> {
  // Prisma's own aggregates read every row.
  const [{ run, at }] = await getDb().$queryRaw<[{ run: number | null; at: Date | null }]>`
    SELECT (SELECT max(id) FROM runs WHERE project_id = ${project.id}) AS run,
      (SELECT max(at) FROM finding_events WHERE project_id = ${project.id}) AS at`;
  return `${run ?? 0}-${at?.getTime() ?? 0}`;
}
