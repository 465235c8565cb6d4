import { listChanges } from "@/app/_server/domains/manage/record";
import { requireProject } from "@/app/_server/domains/projects";
import { route, type Route } from "@/app/_server/entry/route";
import { sliceOf } from "@/app/_server/platform/http/slice";

export const GET: Route<{ slug: string }> = route("view", async ({ nextUrl }, { slug }) => {
  return Response.json(await listChanges(await requireProject(slug), sliceOf(nextUrl)));
});
