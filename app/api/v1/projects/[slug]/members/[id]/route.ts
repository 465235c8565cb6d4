import { removeMember, setRole } from "@/app/_server/auth/members";
import { readJson } from "@/app/_server/http/body";
import { route, type Route } from "@/app/_server/http/route";
import { requireProject } from "@/app/_server/projects";

type MemberRoute = Route<{ slug: string; id: string }>;

export const PUT: MemberRoute = route("admin", async (request, { slug, id }, principal) =>
  Response.json(await setRole(await requireProject(slug), id, await readJson(request), principal)),
);

export const DELETE: MemberRoute = route("admin", async (_, { slug, id }) => {
  await removeMember(await requireProject(slug), id);
  return Response.json({});
});
