import { attachTranscript } from "@/app/_server/debugger";
import { readJson } from "@/app/_server/http/body";
import { Refusal } from "@/app/_server/http/refusal";
import { route, type Route } from "@/app/_server/http/route";
import { runPath, withOrigin } from "@/app/_server/http/urls";
import { requireProject } from "@/app/_server/projects";
import { findRuns } from "@/app/_server/runs";

export const POST: Route<{ slug: string; id: string }> = route("triage", async (request, { slug, id }, principal) => {
  const [run] = await findRuns(await requireProject(slug), [id]);
  if (!run) throw new Refusal("not-found", `the project "${slug}" has no run "${id}"`);
  const stored = await attachTranscript({ runId: run.id }, await readJson(request), principal);
  return Response.json(withOrigin(request.headers, { id: stored, url: runPath(slug, run.id) }), { status: 201 });
});
