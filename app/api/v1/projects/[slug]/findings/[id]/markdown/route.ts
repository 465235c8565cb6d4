import { findingMarkdown } from "@/app/_server/reactions/exports/upstream";
import { requireFindingDetail } from "@/app/_server/domains/findings/detail";
import { download } from "@/app/_server/platform/http/download";
import { projectRoute } from "@/app/_server/entry/route";

export const GET = projectRoute("view", async ({ project, slug, id }) => {
  const detail = await requireFindingDetail(project, id);
  return download(await findingMarkdown(detail), `${slug}-finding-${detail.finding.id}.md`, "text/markdown");
});
