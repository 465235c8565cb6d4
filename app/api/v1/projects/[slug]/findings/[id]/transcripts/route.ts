import { attachTranscript, listTranscripts } from "@/app/_server/domains/debugger";
import { requireFindingItem } from "@/app/_server/domains/findings/list";
import { created, projectRoute } from "@/app/_server/entry/route";

export const GET = projectRoute("view", async ({ project, id }) =>
  listTranscripts({ findingId: Number((await requireFindingItem(project, id)).id) }),
);

export const POST = projectRoute("triage", async ({ project, id, body, by, linked }) => {
  const finding = await requireFindingItem(project, id);
  const stored = await attachTranscript({ findingId: Number(finding.id) }, await body(), by);
  return created(linked({ id: stored, url: finding.url }));
});
