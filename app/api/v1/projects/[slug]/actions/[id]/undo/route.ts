import { route, type Route } from "@/app/_server/http/route";
import { requireProject } from "@/app/_server/projects";
import { undoAction } from "@/app/_server/review/undo";

export const POST: Route<{ slug: string; id: string }> = route("triage", async (_request, { slug, id }, principal) =>
  Response.json(await undoAction(await requireProject(slug), id, principal)),
);
