import { requireFindingItem } from "@/app/_server/findings/list";
import { route, type Route } from "@/app/_server/http/route";
import { requireProject } from "@/app/_server/projects";
import { listHistory } from "@/app/_server/review/history";

export const GET: Route<{ slug: string; id: string }> = route("view", async (_request, { slug, id }) => {
  const finding = await requireFindingItem(await requireProject(slug), id);
  return Response.json({ items: await listHistory(finding.id) });
});
