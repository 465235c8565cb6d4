import { readJson } from "@/app/_server/http/body";
import { route, type Route } from "@/app/_server/http/route";
import { withOrigin } from "@/app/_server/http/urls";
import { requireProject } from "@/app/_server/projects";
import { previewRule } from "@/app/_server/suppressions/scan";

export const POST: Route<{ slug: string }> = route("view", async (request, { slug }) => {
  const { total, items } = await previewRule(await requireProject(slug), await readJson(request));
  return Response.json({ total, items: items.map((item) => withOrigin(request.headers, item)) });
});
