import { releaseName } from "@/app/_server/domains/manage/names";
import { projectRoute } from "@/app/_server/entry/route";

export const DELETE = projectRoute("admin", async ({ project, id, by }) => {
  await releaseName(project, id, by);
  return { name: id };
});
