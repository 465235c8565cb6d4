import { listDeliveries } from "@/app/_server/platform/deliveries/list";
import { projectRoute } from "@/app/_server/entry/route";

export const GET = projectRoute("admin", ({ project }) => listDeliveries(project));
