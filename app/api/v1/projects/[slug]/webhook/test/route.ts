import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { requestWebhookTest } from "@/app/_server/reactions/webhooks/requests";

export const POST: Route<{ slug: string }> = route("admin", async (_, { slug }) => {
  await requestWebhookTest(await requireProject(slug));
  return Response.json({}, { status: 202 });
});
