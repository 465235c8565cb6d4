import { requireFindingItem } from "@/app/_server/domains/findings/list";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { readEvidence } from "@/app/_server/domains/status/evidence";

export const GET: Route<{ slug: string; id: string }> = route("view", async (_request, { slug, id }) => {
  const project = await requireProject(slug);
  return Response.json(await readEvidence(project, await requireFindingItem(project, id)));
});
