import { targetOfFinding } from "@/app/_server/debugger";
import { requireFindingDetail } from "@/app/_server/findings/detail";
import { Refusal } from "@/app/_server/http/refusal";
import { route, type Route } from "@/app/_server/http/route";
import { requireProject } from "@/app/_server/projects";
import { gdbScript } from "@/core/debugger/script";

export const GET: Route<{ slug: string; id: string }> = route("view", async (_, { slug, id }) => {
  const target = targetOfFinding(await requireFindingDetail(await requireProject(slug), id));
  if ("why" in target) throw new Refusal("conflict", `cuda-gdb cannot stop at finding #${id}: ${target.why}`);
  return Response.json({ target, script: gdbScript(target) });
});
