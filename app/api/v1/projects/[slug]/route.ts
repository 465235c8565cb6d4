import { readJson } from "@/app/_server/platform/http/body";
import { validate } from "@/app/_server/platform/http/refusal";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { deleteProject } from "@/app/_server/domains/manage/delete-project";
import { changeSettings, describeSettings, settingsChangeSchema } from "@/app/_server/domains/manage/settings";

type ProjectRoute = Route<{ slug: string }>;

export const GET: ProjectRoute = route("view", async (_, { slug }) =>
  Response.json(await describeSettings(await requireProject(slug))),
);

export const PATCH: ProjectRoute = route("admin", async (request, { slug }, principal) => {
  const change = validate(settingsChangeSchema, await readJson(request));
  return Response.json(await changeSettings(await requireProject(slug), change, principal));
});

export const DELETE: ProjectRoute = route("owner", async (_, { slug }, principal) =>
  Response.json(await deleteProject(slug, principal)),
);
