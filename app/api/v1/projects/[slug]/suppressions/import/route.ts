import { projectRoute } from "@/app/_server/entry/route";
import { importRuleFile } from "@/app/_server/domains/suppressions/files";

export const POST = projectRoute("triage", async ({ project, body, by }) => importRuleFile(project, await body(), by));
