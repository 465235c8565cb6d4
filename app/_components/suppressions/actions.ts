"use server";

import { inProject } from "@/app/_server/domains/auth/actions";
import { addRule, changeRule, removeRule } from "@/app/_server/domains/suppressions/edit";
import { type ImportOutcome, importRuleFile } from "@/app/_server/domains/suppressions/files";
import type { RuleItem } from "@/app/_server/domains/suppressions/list";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import type { Rule } from "@/core/schema/rule";

export async function addRuleAction(slug: string, rule: unknown): Promise<ActionResult<RuleItem>> {
  return inProject(slug, "triage", (project, by) => addRule(project, rule, by));
}

export async function changeRuleAction(slug: string, id: string, fields: unknown): Promise<ActionResult<RuleItem>> {
  return inProject(slug, "triage", (project) => changeRule(project, id, fields));
}

export async function removeRuleAction(slug: string, id: string): Promise<ActionResult<Rule>> {
  return inProject(slug, "triage", (project) => removeRule(project, id));
}

export async function importRulesAction(slug: string, text: string): Promise<ActionResult<ImportOutcome>> {
  return inProject(slug, "triage", (project, by) => importRuleFile(project, { text }, by));
}
