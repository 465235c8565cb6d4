import { projectRoute } from "@/app/_server/entry/route";
import { changeRule, removeRule } from "@/app/_server/domains/suppressions/edit";

export const PATCH = projectRoute("triage", async ({ project, id, body }) => changeRule(project, id, await body()));

export const DELETE = projectRoute("triage", ({ project, id }) => removeRule(project, id));
