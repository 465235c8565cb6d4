import { createToken, listTokens } from "@/app/_server/domains/auth/tokens";
import { readJson } from "@/app/_server/platform/http/body";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";

export const GET: Route<{ slug: string }> = route("admin", async (_, { slug }) =>
  Response.json({ items: await listTokens({ projectId: (await requireProject(slug)).id }) }),
);

export const POST: Route<{ slug: string }> = route("admin", async (request, { slug }, principal) => {
  const { id: projectId } = await requireProject(slug);
  return Response.json(await createToken({ projectId }, await readJson(request), principal), { status: 201 });
});
