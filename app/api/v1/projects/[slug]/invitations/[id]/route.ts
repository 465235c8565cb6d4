import { revokeInvitation } from "@/app/_server/auth/invitations";
import { route, type Route } from "@/app/_server/http/route";
import { requireProject } from "@/app/_server/projects";

export const DELETE: Route<{ slug: string; id: string }> = route("admin", async (_, { slug, id }) => {
  await revokeInvitation(await requireProject(slug), id);
  return Response.json({});
});
