import { readJson } from "@/app/_server/platform/http/body";
import { validate } from "@/app/_server/platform/http/refusal";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { mergeFindings, mergeSchema } from "@/app/_server/domains/review/merge";

export const POST: Route<{ slug: string; id: string }> = route("triage", async (request, { slug, id }, principal) => {
  const { findings } = validate(mergeSchema, await readJson(request));
  return Response.json(await mergeFindings(await requireProject(slug), { id }, findings, principal));
});
