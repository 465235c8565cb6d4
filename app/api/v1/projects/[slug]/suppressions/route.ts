import { created, projectRoute } from "@/app/_server/entry/route";
import { addRule } from "@/app/_server/domains/suppressions/edit";
import { listRules } from "@/app/_server/domains/suppressions/list";

export const GET = projectRoute("view", ({ project }) => listRules(project));

export const POST = projectRoute("triage", async ({ project, body, by }) =>
  created(await addRule(project, await body(), by)),
);
