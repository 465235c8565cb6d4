import { attachTranscript } from "@/app/_server/domains/debugger";
import { created, projectRoute } from "@/app/_server/entry/route";
import { noSuch } from "@/app/_server/platform/http/refusal";
import { runPath } from "@/app/_server/platform/http/urls";
import { findRuns } from "@/app/_server/domains/runs";

export const POST = projectRoute("triage", async ({ project, slug, id, body, by, linked }) => {
  const [run] = await findRuns(project, [id]);
  if (!run) throw noSuch(project, "run", id);
  const stored = await attachTranscript({ runId: run.id }, await body(), by);
  return created(linked({ id: stored, url: runPath(slug, run.id) }));
});
