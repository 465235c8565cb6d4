import { readJson } from "@/app/_server/platform/http/body";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { importRuleFile } from "@/app/_server/domains/suppressions/files";

export const POST: Route<{ slug: string }> = route("triage", async (request, { slug }, principal) => {
  return Response.json(await importRuleFile(await requireProject(slug), await readJson(request), principal));
});
