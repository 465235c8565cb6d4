import { attachTranscript } from "@/app/_server/domains/debugger";
import { readJson } from "@/app/_server/platform/http/body";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { route, type Route } from "@/app/_server/entry/route";
import { runPath, withOrigin } from "@/app/_server/platform/http/urls";
import { requireProject } from "@/app/_server/domains/projects";
import { findRuns } from "@/app/_server/domains/runs";

export const POST: Route<{ slug: string; id: string }> = route("triage", async (request, { slug, id }, principal) => {
  const [run] = await findRuns(await requireProject(slug), [id]);
  if (!run) throw new Refusal("not-found", `the project "${slug}" has no run "${id}"`);
  const stored = await attachTranscript({ runId: run.id }, await readJson(request), principal);
  return Response.json(withOrigin(request.headers, { id: stored, url: runPath(slug, run.id) }), { status: 201 });
});
