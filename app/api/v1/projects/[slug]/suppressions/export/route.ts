import { download } from "@/app/_server/platform/http/download";
import { validate } from "@/app/_server/platform/http/refusal";
import { projectRoute } from "@/app/_server/entry/route";
import { exportRuleFile, ruleExportSchema } from "@/app/_server/domains/suppressions/files";
import { RULE_FILE_NAMES } from "@/core/suppressions/formats";

export const GET = projectRoute("view", async ({ project, request }) => {
  const { format, as } = validate(ruleExportSchema, Object.fromEntries(request.nextUrl.searchParams));
  const exported = await exportRuleFile(project, format);
  return as === "json" ? exported : download(exported.text, RULE_FILE_NAMES[format], "text/plain");
});
