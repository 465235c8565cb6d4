import { readJson } from "@/app/_server/platform/http/body";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { addRule } from "@/app/_server/domains/suppressions/edit";
import { listRules } from "@/app/_server/domains/suppressions/list";

export const GET: Route<{ slug: string }> = route("view", async (_, { slug }) => {
  return Response.json({ items: await listRules(await requireProject(slug)) });
});

export const POST: Route<{ slug: string }> = route("triage", async (request, { slug }, principal) => {
  return Response.json(await addRule(await requireProject(slug), await readJson(request), principal), { status: 201 });
});
