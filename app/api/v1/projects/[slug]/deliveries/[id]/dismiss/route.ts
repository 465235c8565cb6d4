import { requireProject } from "@/app/_server/domains/projects";
import { route, type Route } from "@/app/_server/entry/route";
import { dismissDelivery } from "@/app/_server/platform/deliveries/list";

export const POST: Route<{ slug: string; id: string }> = route("admin", async (_, { slug, id }, { name }) =>
  Response.json(await dismissDelivery(await requireProject(slug), id, name)),
);
