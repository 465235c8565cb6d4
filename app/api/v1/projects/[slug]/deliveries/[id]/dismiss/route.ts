import { projectRoute } from "@/app/_server/entry/route";
import { dismissDelivery } from "@/app/_server/platform/deliveries/list";

export const POST = projectRoute("admin", ({ project, id, by }) => dismissDelivery(project, id, by.name));
