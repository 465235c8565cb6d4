import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { unmergeFinding } from "@/app/_server/domains/review/merge";

export const POST: Route<{ slug: string; id: string }> = route("triage", async (_request, { slug, id }, principal) =>
  Response.json(await unmergeFinding(await requireProject(slug), id, principal)),
);
