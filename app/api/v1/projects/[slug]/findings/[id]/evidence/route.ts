import { requireFindingItem } from "@/app/_server/domains/findings/list";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { readEvidence } from "@/app/_server/domains/status/evidence";

export const GET: Route<{ slug: string; id: string }> = route("view", async (_request, { slug, id }) => {
  const project = await requireProject(slug);
  const { watches, ...evidence } = await readEvidence(project, await requireFindingItem(project, id));
  // The API's word for them is a released name.
  return Response.json({ ...evidence, lanes: watches });
});
