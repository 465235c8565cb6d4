import { sliceOf } from "@/app/_server/platform/http/slice";
import { projectRoute } from "@/app/_server/entry/route";
import { listNodes } from "@/app/_server/domains/nodes/list";

export const GET = projectRoute("view", async ({ project, request, linked }) => {
  const { items, total } = await listNodes(project, sliceOf(request.nextUrl));
  return { items: items.map(linked), total };
});
