import { targetOfFinding, testOfFinding } from "@/app/_server/domains/debugger";
import { requireFindingDetail } from "@/app/_server/domains/findings/detail";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { projectRoute } from "@/app/_server/entry/route";
import { gdbScript } from "@/core/debugger/script";

export const GET = projectRoute("view", async ({ project, id }) => {
  const detail = await requireFindingDetail(project, id);
  const target = targetOfFinding(detail);
  if ("why" in target) throw new Refusal("conflict", `cuda-gdb cannot stop at finding #${id}: ${target.why}`);
  return { target, script: gdbScript(target), test: testOfFinding(detail) };
});
