import { revokeToken } from "@/app/_server/auth/tokens";
import { route, type Route } from "@/app/_server/http/route";
import { requireProject } from "@/app/_server/projects";

export const DELETE: Route<{ slug: string; id: string }> = route("admin", async (_, { slug, id }) => {
  await revokeToken({ projectId: (await requireProject(slug)).id }, id);
  return Response.json({});
});
