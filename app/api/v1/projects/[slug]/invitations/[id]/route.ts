import { revokeInvitation } from "@/app/_server/domains/auth/invitations";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";

export const DELETE: Route<{ slug: string; id: string }> = route("admin", async (_, { slug, id }) => {
  await revokeInvitation(await requireProject(slug), id);
  return Response.json({});
});
