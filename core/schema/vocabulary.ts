/** The tools that `raceboard run` can run a program under. */
export const RUN_TOOLS = ["memcheck", "racecheck", "initcheck", "synccheck", "cusan"] as const;
export type RunTool = (typeof RUN_TOOLS)[number];

/** The tools that print among a program's own output, under any other tool. Of several, the first names a log. */
export const GUEST_TOOLS = ["asan", "lsan", "ubsan", "torch-csan", "cuda-gdb", "assert"] as const;

/** The tools that a report or a run can come from. */
export const TOOLS = [...RUN_TOOLS, "tsan", "csan", ...GUEST_TOOLS] as const;
export type Tool = (typeof TOOLS)[number];

export const OUTCOMES = ["findings", "clean", "incomplete"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What the runs say of a finding. `retired` is one that only targets or GPUs which no longer run have seen. */
export const STATUSES = ["open", "fixed", "regressed", "retired"] as const;
export type Status = (typeof STATUSES)[number];

export const isOpen = (status: Status): boolean => status === "open" || status === "regressed";

/** What a person says of a finding. */
export const REVIEWS = ["unreviewed", "confirmed", "false-positive", "intended", "upstream"] as const;
export type Review = (typeof REVIEWS)[number];

/** The reviews that stop a finding from gating. */
export const DISMISSALS: readonly Review[] = ["false-positive", "intended", "upstream"];

/** What a finding's history records. `reopened` is a fix that later evidence took back, with no regression. */
export type EventType = "new" | "fixed" | "regressed" | "reopened" | "edited" | "merged" | "unmerged" | "split";

/** The forms in which a list of findings can be written. */
export const EXPORT_FORMATS = ["sarif", "junit", "csv", "json"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

/** The forms in which suppression rules can be read and written. */
export const RULE_FORMATS = ["raceboard", "compute-sanitizer", "tsan"] as const;
export type RuleFormat = (typeof RULE_FORMATS)[number];

/** The most jobs that can share one commit's tests. */
export const MAX_SHARDS = 10_000;

/** Why a run is not complete. */
export const REASON_CODES = [
  "no-output",
  "cut-short",
  "xml-only",
  "reports-missing",
  "context-lost",
  "tool-missing",
  "tool-failed",
  "not-instrumented",
  "program-missing",
  "program-failed",
  "crashed",
  "timed-out",
  "interrupted",
] as const;
export type ReasonCode = (typeof REASON_CODES)[number];
