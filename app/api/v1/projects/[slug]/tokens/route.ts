import { createToken, listTokens } from "@/app/_server/domains/auth/tokens";
import { created, projectRoute } from "@/app/_server/entry/route";

export const GET = projectRoute("admin", ({ project }) => listTokens({ projectId: project.id }));

export const POST = projectRoute("admin", async ({ project, body, by }) =>
  created(await createToken({ projectId: project.id }, await body(), by)),
);
