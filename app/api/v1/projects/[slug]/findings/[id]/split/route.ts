import { requireFindingItem } from "@/app/_server/domains/findings/list";
import { readJson } from "@/app/_server/platform/http/body";
import { validate } from "@/app/_server/platform/http/refusal";
import { route, type Route } from "@/app/_server/entry/route";
import { withOrigin } from "@/app/_server/platform/http/urls";
import { requireProject } from "@/app/_server/domains/projects";
import { splitFinding } from "@/app/_server/domains/review/split";
import { partSchema } from "@/core/identity/parts";

export const POST: Route<{ slug: string; id: string }> = route("triage", async (request, { slug, id }, principal) => {
  const part = validate(partSchema, await readJson(request));
  const project = await requireProject(slug);
  const finding = await requireFindingItem(project, await splitFinding(project, id, part, principal));
  return Response.json(withOrigin(request.headers, finding), { status: 201 });
});
