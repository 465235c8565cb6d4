import { getDb, type Project } from "@/app/_server/platform/db";
import type { Rule } from "@/core/schema/rule";
import { describeRule } from "@/core/schema/rule-scope";
import type { Filter } from "../list/params";

const SUPPRESSED: Filter = {
  name: "suppressed",
  label: "Suppression",
  options: [
    ["no", "Not suppressed"],
    ["yes", "Suppressed"],
  ],
};

export async function suppressionFilters({ id: projectId }: Project): Promise<Filter[]> {
  const rules = await getDb().suppressionRule.findMany({ where: { projectId, listed: true }, orderBy: { id: "asc" } });
  const options = rules.map(({ id, rule }): Filter["options"][number] => [String(id), describeRule(rule as Rule)]);
  return [SUPPRESSED, { name: "rule", label: "Rule", options }];
}
