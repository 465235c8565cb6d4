import { route, type Route } from "@/app/_server/http/route";
import { activityOf } from "@/app/_server/overview/activity";
import { requireProject } from "@/app/_server/projects";

export const GET: Route<{ slug: string }> = route("view", async (_, { slug }) =>
  Response.json({ activity: await activityOf(await requireProject(slug)) }),
);
