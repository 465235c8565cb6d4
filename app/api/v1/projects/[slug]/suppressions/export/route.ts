import { download } from "@/app/_server/platform/http/download";
import { validate } from "@/app/_server/platform/http/refusal";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";
import { exportRuleFile, ruleExportSchema } from "@/app/_server/domains/suppressions/files";
import { RULE_FILE_NAMES } from "@/core/suppressions/formats";

export const GET: Route<{ slug: string }> = route("view", async (request, { slug }) => {
  const { format, as } = validate(ruleExportSchema, Object.fromEntries(request.nextUrl.searchParams));
  const exported = await exportRuleFile(await requireProject(slug), format);
  return as === "json" ? Response.json(exported) : download(exported.text, RULE_FILE_NAMES[format], "text/plain");
});
