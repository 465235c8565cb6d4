import { listFindings } from "@/app/_server/domains/findings/list";
import { queryOfParams } from "@/app/_server/domains/findings/list-query";
import { projectRoute } from "@/app/_server/entry/route";
import { editFindings } from "@/app/_server/domains/review/edit";

export const GET = projectRoute("view", async ({ project, request, linked }) => {
  const page = await listFindings(project, queryOfParams(request.nextUrl.searchParams));
  return { ...page, items: page.items.map(linked) };
});

export const PATCH = projectRoute("triage", async ({ project, body, by }) => editFindings(project, await body(), by));
