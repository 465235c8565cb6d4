import { revokeToken } from "@/app/_server/domains/auth/tokens";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";

export const DELETE: Route<{ slug: string; id: string }> = route("admin", async (_, { slug, id }) => {
  await revokeToken({ projectId: (await requireProject(slug)).id }, id);
  return Response.json({});
});
