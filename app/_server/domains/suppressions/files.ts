// The board's rules to and from suppression files.
import { z } from "zod";
import { exportRules, importRules } from "@/core/suppressions/formats";
import type { Subject } from "@/core/suppressions/match";
import { type Exported, type Imported, type Rule, RuleFileError } from "@/core/schema/rule";
import { RECORD_KINDS } from "@/core/schema/rule-record";
import { RULE_FORMATS, type RuleFormat } from "@/core/schema/vocabulary";
import type { Principal } from "../auth/principal";
import { getDb, Prisma, type Project } from "@/app/_server/platform/db";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import { addRules } from "./edit";
import { scanFindings } from "./scan";
import { findingMatches } from "./sql";

export const ruleImportSchema = z.object({ text: z.string().describe("A suppression file, in any of the formats") });

export const ruleExportSchema = z.object({
  format: z.enum(RULE_FORMATS),
  as: z.enum(["file", "json"]).default("file").describe("`json` gives the file's text with the notes on it"),
});

export interface ImportOutcome {
  added: number;
  /** Rules that the board had already. */
  known: number;
  notes: string[];
}

function read(text: string): Imported {
  try {
    return importRules(text);
  } catch (error) {
    throw error instanceof RuleFileError ? new Refusal("invalid", error.message) : error;
  }
}

export async function importRuleFile(project: Project, input: unknown, by: Principal): Promise<ImportOutcome> {
  const { rules, notes } = read(validate(ruleImportSchema, input).text);
  const added = (await addRules(project, rules, by)).length;
  return { added, known: rules.length - added, notes };
}

export async function exportRuleFile(project: Project, format: RuleFormat): Promise<Exported> {
  const rows = await getDb().suppressionRule.findMany({
    where: { projectId: project.id, listed: true },
    orderBy: { id: "asc" },
  });
  const seen: Subject[] = [];
  if (format === "compute-sanitizer") {
    const matched = findingMatches(rows.map(({ id }) => id));
    const only = Prisma.sql`f.kind = ANY(${Object.keys(RECORD_KINDS)}::text[]) AND ${matched}`;
    for await (const finding of scanFindings(getDb(), project.id, only)) seen.push(finding);
  }
  return exportRules(
    format,
    rows.map(({ rule }) => rule as Rule),
    seen,
  );
}
