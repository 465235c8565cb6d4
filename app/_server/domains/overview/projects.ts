import { getDb, type Prisma } from "@/app/_server/platform/db";
import { countListed } from "../findings/list";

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
    include: { _count: { select: { runs: true } } },
  });
  return Promise.all(
    projects.map(async ({ _count, ...project }) => {
      const last = await getDb().run.findFirst({
        where: { projectId: project.id },
        orderBy: { startedAt: "desc" },
        select: { startedAt: true, source: true },
      });
      return { slug: project.slug, findings: await countListed(project), runs: _count.runs, last };
    }),
  );
}
