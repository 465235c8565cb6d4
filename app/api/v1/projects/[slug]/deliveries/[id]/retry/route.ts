import { retryDelivery } from "@/app/_server/deliveries/list";
import { route, type Route } from "@/app/_server/http/route";
import { requireProject } from "@/app/_server/projects";

export const POST: Route<{ slug: string; id: string }> = route("admin", async (_, { slug, id }) =>
  Response.json(await retryDelivery(await requireProject(slug), id), { status: 202 }),
);
