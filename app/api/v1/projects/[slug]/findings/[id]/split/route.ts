import { requireFindingItem } from "@/app/_server/domains/findings/list";
import { created, projectRoute } from "@/app/_server/entry/route";
import { splitFinding } from "@/app/_server/domains/review/split";

export const POST = projectRoute("triage", async ({ project, id, body, by, linked }) => {
  const made = await splitFinding(project, id, await body(), by);
  return created(linked(await requireFindingItem(project, made)));
});
