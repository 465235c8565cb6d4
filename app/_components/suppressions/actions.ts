"use server";

import { projectAction } from "@/app/_server/domains/auth/actions";
import { addRule, changeRule, removeRule } from "@/app/_server/domains/suppressions/edit";
import { importRuleFile } from "@/app/_server/domains/suppressions/files";

export const addRuleAction = projectAction("triage", ({ project, by }, rule: unknown) => addRule(project, rule, by));

export const changeRuleAction = projectAction("triage", ({ project }, id: string, fields: unknown) =>
  changeRule(project, id, fields),
);

export const removeRuleAction = projectAction("triage", ({ project }, id: string) => removeRule(project, id));

export const importRulesAction = projectAction("triage", ({ project, by }, text: string) =>
  importRuleFile(project, { text }, by),
);
