import { projectRoute } from "@/app/_server/entry/route";
import { undoAction } from "@/app/_server/domains/review/undo";

export const POST = projectRoute("triage", ({ project, id, by }) => undoAction(project, id, by));
