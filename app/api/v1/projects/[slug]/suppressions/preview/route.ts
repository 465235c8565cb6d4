import { projectRoute } from "@/app/_server/entry/route";
import { previewRule } from "@/app/_server/domains/suppressions/scan";

export const POST = projectRoute("view", async ({ project, body, linked }) => {
  const { total, items } = await previewRule(project, await body());
  return { total, items: items.map(linked) };
});
