import { validate } from "@/app/_server/platform/http/refusal";
import { projectRoute } from "@/app/_server/entry/route";
import { mergeFindings, mergeSchema } from "@/app/_server/domains/review/merge";

export const POST = projectRoute("triage", async ({ project, id, body, by }) =>
  mergeFindings(project, { id }, validate(mergeSchema, await body()).findings, by),
);
