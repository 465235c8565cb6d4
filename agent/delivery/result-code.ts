import { judgeJob } from "@/core/evidence/result";
import type { Receipt, Run } from "@/core/schema/upload";
import { judgeLocally } from "@/core/suppressions/local";
import type { Rule } from "@/core/schema/rule";
import { EXIT } from "../shared/exit";

const CODES = { passed: EXIT.ok, failed: EXIT.findings, incomplete: EXIT.incomplete };

/** With no receipt nothing is known or dismissed, so every finding gates that `rules` do not suppress. */
export function exitCodeFor(runs: Run[], receipt: Receipt | null, rules: Rule[] = []): number {
  const findings = receipt ? [...receipt.findings, ...(receipt.earlier ?? [])] : judgeLocally(runs, rules);
  return CODES[judgeJob(runs, findings)];
}
