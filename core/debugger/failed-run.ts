import type { Reason } from "../schema/upload";
import { shellQuote } from "../base/shell";

/** Whether the program failed by its own account while the tool saw nothing, as when a result is merely wrong. */
export function failedWithNoFindings(reasons: readonly Reason[], findingCount: number): boolean {
  return findingCount === 0 && reasons.some(({ code }) => code === "program-failed" || code === "crashed");
}

/** The command that looks inside such a run, for its user to fill in. */
export function debugSuggestion(command: readonly string[], run?: { id: string | number; project?: string }): string {
  const project = run?.project ? ["--project", run.project] : [];
  const flags = [
    "--at",
    "FILE:LINE",
    "--block",
    "0,0,0",
    "--thread",
    "0,0,0",
    ...project,
    ...(run ? ["--run", `${run.id}`] : []),
  ];
  return shellQuote(["raceboard", "debug", ...flags, "--", ...(command.length > 0 ? command : ["PROGRAM"])]);
}
