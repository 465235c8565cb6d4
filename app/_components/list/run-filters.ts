import type { Project } from "@/app/_server/platform/db";
import { listChoices } from "@/app/_server/domains/runs";
import { TOOLS } from "@/core/schema/vocabulary";
import { asOptions, type Filter } from "./params";

/** The filters by where something ran, which findings and runs share. */
export async function runFilters(project: Project): Promise<Filter[]> {
  const [targets, branches] = await Promise.all([listChoices(project, "target"), listChoices(project, "branch")]);
  return [
    { name: "tool", label: "Tool", options: asOptions(TOOLS) },
    { name: "target", label: "Target", options: asOptions(targets), open: true },
    { name: "branch", label: "Branch", options: asOptions(branches), open: true },
  ];
}
