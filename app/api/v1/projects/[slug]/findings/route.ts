import { listFindings } from "@/app/_server/domains/findings/list";
import { findingsQuerySchema, queryOfParams } from "@/app/_server/domains/findings/list-query";
import { readJson } from "@/app/_server/platform/http/body";
import { validate } from "@/app/_server/platform/http/refusal";
import { route, type Route } from "@/app/_server/entry/route";
import { withOrigin } from "@/app/_server/platform/http/urls";
import { requireProject } from "@/app/_server/domains/projects";
import { bulkChangeSchema, editFindings } from "@/app/_server/domains/review/edit";

export const GET: Route<{ slug: string }> = route("view", async (request, { slug }) => {
  const query = validate(findingsQuerySchema, queryOfParams(request.nextUrl.searchParams));
  const page = await listFindings(await requireProject(slug), query);
  return Response.json({ ...page, items: page.items.map((item) => withOrigin(request.headers, item)) });
});

export const PATCH: Route<{ slug: string }> = route("triage", async (request, { slug }, principal) => {
  const change = validate(bulkChangeSchema, await readJson(request));
  return Response.json(await editFindings(await requireProject(slug), change, principal));
});
