import { isAccountedFor } from "@/core/accounted";
import type { Receipt, Run } from "@/core/schema/upload";
import { judgeLocally } from "@/core/suppressions/local";
import type { Rule } from "@/core/suppressions/rule";
import { EXIT } from "./exit";

/** With no receipt nothing is known or dismissed, so every finding gates that `rules` do not suppress. */
export function exitCodeFor(
  runs: Pick<Run, "sites" | "snippets" | "reasons">[],
  receipt: Receipt | null,
  rules: Rule[] = [],
): number {
  const gating = (receipt?.findings ?? judgeLocally(runs, rules)).some(({ gates }) => gates);
  if (gating) return EXIT.findings;
  return runs.every(({ sites, reasons }) => isAccountedFor(reasons, sites.length)) ? EXIT.ok : EXIT.incomplete;
}
