import { getDb, type Project } from "@/app/_server/platform/db";

/** A value that changes whenever something happens to a run, a finding or the project. Boards share it through the database. */
export async function activityOf(project: Project): Promise<string> {
  // Prisma's own aggregates read every row.
  const [{ run, event, change }] = await getDb().$queryRaw<
    [{ run: number | null; event: number | null; change: number | null }]
  >`
    SELECT (SELECT max(id) FROM runs WHERE project_id = ${project.id}) AS run,
      (SELECT max(id) FROM finding_events WHERE project_id = ${project.id}) AS event,
      (SELECT max(id) FROM project_changes WHERE project_id = ${project.id}) AS change`;
  return `${run ?? 0}-${event ?? 0}-${change ?? 0}`;
}
