import { attachTranscript, listTranscripts } from "@/app/_server/debugger";
import { requireFindingItem } from "@/app/_server/findings/list";
import { readJson } from "@/app/_server/http/body";
import { route, type Route } from "@/app/_server/http/route";
import { withOrigin } from "@/app/_server/http/urls";
import { requireProject } from "@/app/_server/projects";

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
