import { getDb, type Prisma } from "@/app/_server/platform/db";

export interface ProjectOverview {
  slug: string;
  findings: number;
  runs: number;
  last: { startedAt: Date; source: string } | null;
}

/** Each project with its counts and its newest run, for the front page. */
export async function listProjectOverviews(where: Prisma.ProjectWhereInput): Promise<ProjectOverview[]> {
  const projects = await getDb().project.findMany({
    where,
    orderBy: { slug: "asc" },
    select: { id: true, slug: true, _count: { select: { findings: true, runs: true } } },
  });
  return Promise.all(
    projects.map(async ({ id, slug, _count }) => {
      const last = await getDb().run.findFirst({
        where: { projectId: id },
        orderBy: { startedAt: "desc" },
        select: { startedAt: true, source: true },
      });
      return { slug, ..._count, last };
    }),
  );
}
