// A renamed project goes on answering to its former names, so that agents, links and required statuses keep working.
import type { Project, Transaction } from "@/app/_server/platform/db";
import { storableText } from "@/app/_server/platform/db/storable";
import { noSuch } from "@/app/_server/platform/http/refusal";
import type { Principal } from "../auth/principal";
import { changeProject, refuseTaken } from "../projects";
import { recordChange } from "./record";

/** Call it before the project's row changes. */
export async function moveName(tx: Transaction, project: Project, slug: string): Promise<void> {
  await refuseTaken(tx, slug, project);
  await tx.formerName.deleteMany({ where: { slug } });
  await tx.formerName.create({ data: { slug: project.slug, projectId: project.id } });
}

export function releaseName(given: Project, name: string, by: Principal): Promise<void> {
  return changeProject(given, async (tx, project) => {
    const { count } = await tx.formerName.deleteMany({ where: { projectId: project.id, slug: storableText(name) } });
    if (count === 0) throw noSuch(project, "former name", name);
    await recordChange(tx, project, by, { type: "name-released", name });
  });
}
