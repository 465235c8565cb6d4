import { releaseName } from "@/app/_server/domains/manage/names";
import { requireProject } from "@/app/_server/domains/projects";
import { route, type Route } from "@/app/_server/entry/route";

export const DELETE: Route<{ slug: string; id: string }> = route("admin", async (_, { slug, id }, principal) => {
  await releaseName(await requireProject(slug), id, principal);
  return Response.json({ name: id });
});
