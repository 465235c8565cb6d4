import { visibleTo } from "@/app/_server/domains/auth/permit";
import { readJson } from "@/app/_server/platform/http/body";
import { validate } from "@/app/_server/platform/http/refusal";
import { route, type Route } from "@/app/_server/entry/route";
import { createProject, describeProject, listProjects, newProjectSchema } from "@/app/_server/domains/projects";

export const GET: Route = route("member", async (_request, _params, principal) =>
  Response.json({ items: (await listProjects(visibleTo(principal))).map(describeProject) }),
);

export const POST: Route = route("owner", async (request) => {
  const project = await createProject(validate(newProjectSchema, await readJson(request)));
  return Response.json(describeProject(project), { status: 201 });
});
