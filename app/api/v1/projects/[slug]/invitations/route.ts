import { createInvitation, listInvitations } from "@/app/_server/auth/invitations";
import { readJson } from "@/app/_server/http/body";
import { route, type Route } from "@/app/_server/http/route";
import { withOrigin } from "@/app/_server/http/urls";
import { requireProject } from "@/app/_server/projects";

export const GET: Route<{ slug: string }> = route("admin", async (_, { slug }) =>
  Response.json({ items: await listInvitations(await requireProject(slug)) }),
);

export const POST: Route<{ slug: string }> = route("admin", async (request, { slug }, principal) => {
  const invitation = await createInvitation(await requireProject(slug), await readJson(request), principal);
  return Response.json(withOrigin(request.headers, invitation), { status: 201 });
});
