import { readJson } from "@/app/_server/platform/http/body";
import { route, type Route } from "@/app/_server/entry/route";
import { withOrigin } from "@/app/_server/platform/http/urls";
import { requireProject } from "@/app/_server/domains/projects";
import { previewRule } from "@/app/_server/domains/suppressions/scan";

export const POST: Route<{ slug: string }> = route("view", async (request, { slug }) => {
  const { total, items } = await previewRule(await requireProject(slug), await readJson(request));
  return Response.json({ total, items: items.map((item) => withOrigin(request.headers, item)) });
});
