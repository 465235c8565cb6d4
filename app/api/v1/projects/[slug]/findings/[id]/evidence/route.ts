import { requireFindingItem } from "@/app/_server/findings/list";
import { route, type Route } from "@/app/_server/http/route";
import { requireProject } from "@/app/_server/projects";
import { readEvidence } from "@/app/_server/status/evidence";

export const GET: Route<{ slug: string; id: string }> = route("view", async (_request, { slug, id }) => {
  const project = await requireProject(slug);
  return Response.json(await readEvidence(project, await requireFindingItem(project, id)));
});
