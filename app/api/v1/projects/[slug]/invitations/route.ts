import { createInvitation, listInvitations } from "@/app/_server/domains/auth/invitations";
import { readJson } from "@/app/_server/platform/http/body";
import { route, type Route } from "@/app/_server/entry/route";
import { withOrigin } from "@/app/_server/platform/http/urls";
import { requireProject } from "@/app/_server/domains/projects";

export const GET: Route<{ slug: string }> = route("admin", async (_, { slug }) =>
  Response.json({ items: await listInvitations(await requireProject(slug)) }),
);

export const POST: Route<{ slug: string }> = route("admin", async (request, { slug }, principal) => {
  const invitation = await createInvitation(await requireProject(slug), await readJson(request), principal);
  return Response.json(withOrigin(request.headers, invitation), { status: 201 });
});
