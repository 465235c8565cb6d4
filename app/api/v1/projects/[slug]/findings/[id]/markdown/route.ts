import { findingMarkdown } from "@/app/_server/reactions/exports/upstream";
import { requireFindingDetail } from "@/app/_server/domains/findings/detail";
import { download } from "@/app/_server/platform/http/download";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";

export const GET: Route<{ slug: string; id: string }> = route("view", async (_, { slug, id }) => {
  const detail = await requireFindingDetail(await requireProject(slug), id);
  return download(await findingMarkdown(detail), `${slug}-finding-${detail.finding.id}.md`, "text/markdown");
});
