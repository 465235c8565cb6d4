import { exportSource, readExportQuery } from "@/app/_server/reactions/exports/findings";
import { download } from "@/app/_server/platform/http/download";
import { route, type Route } from "@/app/_server/entry/route";
import { originOf } from "@/app/_server/platform/http/urls";
import { requireProject } from "@/app/_server/domains/projects";
import { EXPORTS } from "@/core/exports/formats";

export const GET: Route<{ slug: string }> = route("view", async (request, { slug }) => {
  const query = readExportQuery(request.nextUrl.searchParams);
  const source = await exportSource(await requireProject(slug), query, originOf(request.headers));
  const { write, extension, mediaType } = EXPORTS[query.format];
  return download(write(source), `${slug}-findings.${extension}`, mediaType);
});
