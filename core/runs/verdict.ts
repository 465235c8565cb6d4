import type { Run } from "../schema/upload";
import type { Outcome } from "../schema/vocabulary";

export interface Verdict {
  outcome: Outcome;
  /** Whether the tool saw the program through to its end and showed all that it found. */
  complete: boolean;
}

/** A run is clean only when it has no report and nothing casts doubt on it. */
export function verdictOf({ sites, reasons }: Pick<Run, "sites" | "reasons">): Verdict {
  const complete = reasons.length === 0;
  if (sites.length > 0) return { outcome: "findings", complete };
  return { outcome: complete ? "clean" : "incomplete", complete };
}
