import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { undoAction } from "@/app/_server/domains/review/undo";

export const POST: Route<{ slug: string; id: string }> = route("triage", async (_request, { slug, id }, principal) =>
  Response.json(await undoAction(await requireProject(slug), id, principal)),
);
