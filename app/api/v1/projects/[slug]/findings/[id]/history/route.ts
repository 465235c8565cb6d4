import { requireFindingItem } from "@/app/_server/domains/findings/list";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { listHistory } from "@/app/_server/domains/review/history";

export const GET: Route<{ slug: string; id: string }> = route("view", async (_request, { slug, id }) => {
  const finding = await requireFindingItem(await requireProject(slug), id);
  return Response.json({ items: await listHistory(finding.id) });
});
