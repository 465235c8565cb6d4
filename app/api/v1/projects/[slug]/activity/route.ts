import { projectRoute } from "@/app/_server/entry/route";
import { activityOf } from "@/app/_server/domains/overview/activity";

export const GET = projectRoute("view", async ({ project }) => ({ activity: await activityOf(project) }));
