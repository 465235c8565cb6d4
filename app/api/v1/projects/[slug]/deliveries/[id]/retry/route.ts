import { retryDelivery } from "@/app/_server/platform/deliveries/list";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";

export const POST: Route<{ slug: string; id: string }> = route("admin", async (_, { slug, id }) =>
  Response.json(await retryDelivery(await requireProject(slug), id), { status: 202 }),
);
