import { projectRoute } from "@/app/_server/entry/route";
import { unmergeFinding } from "@/app/_server/domains/review/merge";

export const POST = projectRoute("triage", ({ project, id, by }) => unmergeFinding(project, id, by));
