import { projectRoute } from "@/app/_server/entry/route";
import { requestWebhookTest } from "@/app/_server/reactions/webhooks/requests";

export const POST = projectRoute("admin", async ({ project }) => {
  await requestWebhookTest(project);
  return Response.json({}, { status: 202 });
});
