import { Refusal } from "@/app/_server/platform/http/refusal";
import type { Principal } from "../auth/principal";
import { changeProject, requireProject } from "../projects";
import type { Change } from "./record";

/** All of it goes, its names too. Only the record of the deletion stays. */
export async function deleteProject(slug: string, by: Principal): Promise<Change> {
  return changeProject(await requireProject(slug), async (tx, project) => {
    if (project.slug !== slug) {
      throw new Refusal("conflict", `"${slug}" is now called "${project.slug}": to delete it, use that name`);
    }
    const where = { projectId: project.id };
    const { count: findings } = await tx.finding.deleteMany({ where });
    const { count: runs } = await tx.run.deleteMany({ where });
    await tx.project.delete({ where: { id: project.id } });
    const change: Change = { type: "deleted", slug, runs, findings };
    await tx.projectChange.create({ data: { actor: by.name, change } });
    return change;
  });
}
