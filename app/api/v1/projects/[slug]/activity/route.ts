import { route, type Route } from "@/app/_server/entry/route";
import { activityOf } from "@/app/_server/domains/overview/activity";
import { requireProject } from "@/app/_server/domains/projects";

export const GET: Route<{ slug: string }> = route("view", async (_, { slug }) =>
  Response.json({ activity: await activityOf(await requireProject(slug)) }),
);
