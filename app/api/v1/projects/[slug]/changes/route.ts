import { changesQuerySchema, listChanges } from "@/app/_server/domains/manage/record";
import { requireProject } from "@/app/_server/domains/projects";
import { route, type Route } from "@/app/_server/entry/route";
import { validate } from "@/app/_server/platform/http/refusal";

export const GET: Route<{ slug: string }> = route("view", async ({ nextUrl }, { slug }) => {
  const { limit, offset } = validate(changesQuerySchema, Object.fromEntries(nextUrl.searchParams));
  return Response.json(await listChanges(await requireProject(slug), { take: limit, skip: offset }));
});
