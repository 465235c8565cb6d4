import { getDb, type Project } from "@/app/_server/platform/db";

/** A value that changes whenever a run arrives or something happens to a finding. Boards share it through the database. */
export async function activityOf(project: Project): Promise<string> {
  // Prisma's own aggregates read every row.
  const [{ run, event }] = await getDb().$queryRaw<[{ run: number | null; event: number | null }]>`
    SELECT (SELECT max(id) FROM runs WHERE project_id = ${project.id}) AS run,
      (SELECT max(id) FROM finding_events WHERE project_id = ${project.id}) AS event`;
  return `${run ?? 0}-${event ?? 0}`;
}
