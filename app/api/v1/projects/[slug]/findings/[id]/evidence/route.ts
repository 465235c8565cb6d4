import { requireFindingItem } from "@/app/_server/domains/findings/list";
import { projectRoute } from "@/app/_server/entry/route";
import { readEvidence } from "@/app/_server/domains/status/evidence";

export const GET = projectRoute("view", async ({ project, id }) => {
  const { watches, ...evidence } = await readEvidence(project, await requireFindingItem(project, id));
  // The API's word for them is a released name.
  return { ...evidence, lanes: watches };
});
