import { listFindings } from "@/app/_server/findings/list";
import { findingsQuerySchema, queryOfParams } from "@/app/_server/findings/list-query";
import { readJson } from "@/app/_server/http/body";
import { validate } from "@/app/_server/http/refusal";
import { route, type Route } from "@/app/_server/http/route";
import { withOrigin } from "@/app/_server/http/urls";
import { requireProject } from "@/app/_server/projects";
import { bulkChangeSchema, editFindings } from "@/app/_server/review/edit";

export const GET: Route<{ slug: string }> = route("view", async (request, { slug }) => {
  const query = validate(findingsQuerySchema, queryOfParams(request.nextUrl.searchParams));
  const page = await listFindings(await requireProject(slug), query);
  return Response.json({ ...page, items: page.items.map((item) => withOrigin(request.headers, item)) });
});

export const PATCH: Route<{ slug: string }> = route("triage", async (request, { slug }, principal) => {
  const change = validate(bulkChangeSchema, await readJson(request));
  return Response.json(await editFindings(await requireProject(slug), change, principal));
});
