import { targetOfFinding, testOfFinding } from "@/app/_server/domains/debugger";
import { requireFindingDetail } from "@/app/_server/domains/findings/detail";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { gdbScript } from "@/core/debugger/script";

export const GET: Route<{ slug: string; id: string }> = route("view", async (_, { slug, id }) => {
  const detail = await requireFindingDetail(await requireProject(slug), id);
  const target = targetOfFinding(detail);
  if ("why" in target) throw new Refusal("conflict", `cuda-gdb cannot stop at finding #${id}: ${target.why}`);
  return Response.json({ target, script: gdbScript(target), test: testOfFinding(detail) });
});
