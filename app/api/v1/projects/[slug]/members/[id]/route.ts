import { removeMember, setRole } from "@/app/_server/domains/auth/members";
import { readJson } from "@/app/_server/platform/http/body";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";

type MemberRoute = Route<{ slug: string; id: string }>;

export const PUT: MemberRoute = route("admin", async (request, { slug, id }, principal) =>
  Response.json(await setRole(await requireProject(slug), id, await readJson(request), principal)),
);

export const DELETE: MemberRoute = route("admin", async (_, { slug, id }) => {
  await removeMember(await requireProject(slug), id);
  return Response.json({});
});
