import { requireFindingItem } from "@/app/_server/domains/findings/list";
import { readJson } from "@/app/_server/platform/http/body";
import { validate } from "@/app/_server/platform/http/refusal";
import { route, type Route } from "@/app/_server/entry/route";
import { withOrigin } from "@/app/_server/platform/http/urls";
import { requireProject } from "@/app/_server/domains/projects";
import { editFindings, reviewChangeSchema } from "@/app/_server/domains/review/edit";

type FindingRoute = Route<{ slug: string; id: string }>;

export const GET: FindingRoute = route("view", async (request, { slug, id }) => {
  const finding = await requireFindingItem(await requireProject(slug), id);
  return Response.json(withOrigin(request.headers, finding));
});

export const PATCH: FindingRoute = route("triage", async (request, { slug, id }, principal) => {
  const { version, ...edit } = validate(reviewChangeSchema, await readJson(request));
  const project = await requireProject(slug);
  const { actionId } = await editFindings(project, { ...edit, findings: [{ id, version }] }, principal);
  return Response.json({ ...withOrigin(request.headers, await requireFindingItem(project, id)), actionId });
});
