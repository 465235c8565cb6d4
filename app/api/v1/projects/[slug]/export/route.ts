import { exportSource, readExportQuery } from "@/app/_server/reactions/exports/findings";
import { download } from "@/app/_server/platform/http/download";
import { projectRoute } from "@/app/_server/entry/route";
import { originOf } from "@/app/_server/platform/http/urls";
import { EXPORTS } from "@/core/exports/formats";

export const GET = projectRoute("view", async ({ project, slug, request }) => {
  const query = readExportQuery(request.nextUrl.searchParams);
  const source = await exportSource(project, query, originOf(request.headers));
  const { write, extension, mediaType } = EXPORTS[query.format];
  return download(write(source), `${slug}-findings.${extension}`, mediaType);
});
