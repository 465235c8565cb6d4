import { attachTranscript, listTranscripts } from "@/app/_server/domains/debugger";
import { requireFindingItem } from "@/app/_server/domains/findings/list";
import { readJson } from "@/app/_server/platform/http/body";
import { route, type Route } from "@/app/_server/entry/route";
import { withOrigin } from "@/app/_server/platform/http/urls";
import { requireProject } from "@/app/_server/domains/projects";

type FindingRoute = Route<{ slug: string; id: string }>;

export const GET: FindingRoute = route("view", async (_, { slug, id }) => {
  const finding = await requireFindingItem(await requireProject(slug), id);
  return Response.json({ items: await listTranscripts({ findingId: Number(finding.id) }) });
});

export const POST: FindingRoute = route("triage", async (request, { slug, id }, principal) => {
  const finding = await requireFindingItem(await requireProject(slug), id);
  const stored = await attachTranscript({ findingId: Number(finding.id) }, await readJson(request), principal);
  return Response.json(withOrigin(request.headers, { id: stored, url: finding.url }), { status: 201 });
});
