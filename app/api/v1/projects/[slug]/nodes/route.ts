import { sliceOf } from "@/app/_server/platform/http/slice";
import { route, type Route } from "@/app/_server/entry/route";
import { withOrigin } from "@/app/_server/platform/http/urls";
import { listNodes } from "@/app/_server/domains/nodes/list";
import { requireProject } from "@/app/_server/domains/projects";

export const GET: Route<{ slug: string }> = route("view", async ({ nextUrl, headers }, { slug }) => {
  const { items, total } = await listNodes(await requireProject(slug), sliceOf(nextUrl));
  return Response.json({ items: items.map((item) => withOrigin(headers, item)), total });
});
