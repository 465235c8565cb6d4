import { requireFindingItem } from "@/app/_server/domains/findings/list";
import { validate } from "@/app/_server/platform/http/refusal";
import { projectRoute } from "@/app/_server/entry/route";
import { editFindings, reviewChangeSchema } from "@/app/_server/domains/review/edit";

export const GET = projectRoute("view", ({ project, id, linked }) => requireFindingItem(project, id).then(linked));

export const PATCH = projectRoute("triage", async ({ project, id, body, by, linked }) => {
  const { version, ...edit } = validate(reviewChangeSchema, await body());
  const { actionId } = await editFindings(project, { ...edit, findings: [{ id, version }] }, by);
  return { ...linked(await requireFindingItem(project, id)), actionId };
});
