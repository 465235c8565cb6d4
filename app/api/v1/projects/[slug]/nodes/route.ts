import { validate } from "@/app/_server/platform/http/refusal";
import { route, type Route } from "@/app/_server/entry/route";
import { withOrigin } from "@/app/_server/platform/http/urls";
import { listNodes, nodesQuerySchema } from "@/app/_server/domains/nodes/list";
import { requireProject } from "@/app/_server/domains/projects";

export const GET: Route<{ slug: string }> = route("view", async ({ nextUrl, headers }, { slug }) => {
  const { limit, offset } = validate(nodesQuerySchema, Object.fromEntries(nextUrl.searchParams));
  const { items, total } = await listNodes(await requireProject(slug), { skip: offset, take: limit });
  return Response.json({ items: items.map((item) => withOrigin(headers, item)), total });
});
