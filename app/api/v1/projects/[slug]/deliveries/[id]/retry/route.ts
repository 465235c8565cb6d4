import { retryDelivery } from "@/app/_server/platform/deliveries/list";
import { projectRoute } from "@/app/_server/entry/route";

export const POST = projectRoute("admin", async ({ project, id }) =>
  Response.json(await retryDelivery(project, id), { status: 202 }),
);
