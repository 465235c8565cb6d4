import { readJson } from "@/app/_server/platform/http/body";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { changeRule, removeRule } from "@/app/_server/domains/suppressions/edit";

type RuleRoute = Route<{ slug: string; id: string }>;

export const PATCH: RuleRoute = route("triage", async (request, { slug, id }) => {
  return Response.json(await changeRule(await requireProject(slug), id, await readJson(request)));
});

export const DELETE: RuleRoute = route("triage", async (_, { slug, id }) => {
  return Response.json(await removeRule(await requireProject(slug), id));
});
