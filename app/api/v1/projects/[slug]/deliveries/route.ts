import { listDeliveries } from "@/app/_server/platform/deliveries/list";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";

export const GET: Route<{ slug: string }> = route("admin", async (_, { slug }) =>
  Response.json({ items: await listDeliveries(await requireProject(slug)) }),
);
