import { requireFindingItem } from "@/app/_server/domains/findings/list";
import { projectRoute } from "@/app/_server/entry/route";
import { listHistory } from "@/app/_server/domains/review/history";

export const GET = projectRoute("view", async ({ project, id }) =>
  listHistory((await requireFindingItem(project, id)).id),
);
