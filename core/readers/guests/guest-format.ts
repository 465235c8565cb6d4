import type { Report } from "@/core/schema/report";
import type { ReasonCode, Tool } from "@/core/schema/vocabulary";

/** How a guest tool prints: among the program's own output, with nothing to mark its lines but their words. */
export interface GuestFormat {
  tool: Tool;
  /** A few words that stand in each first line and each notice. It is tried on every line of a log. */
  cue: RegExp;
  /** Where in a line a report begins, or -1. */
  start(line: string): number;
  /** Whether a line goes on with the report. It has lost its margin, but not its own indent. */
  belongs?(line: string, above: readonly string[]): boolean;
  /** The report's last line, or the first that is no longer its own. */
  end?: RegExp;
  /** Whether a line ends as such a line should. If not, the next may be its wrapped rest. */
  isWhole(line: string): boolean;
  /** What may differ between two repeats. Only for reports that come in floods. */
  varying?: RegExp;
  /** Takes the trimmed lines. */
  read(lines: string[], raw: string): Report;
  /** Why nothing after a report was checked, if that is so. */
  aftermath?: string;
  /** Lines outside a report that cast doubt on the run. `reports-missing` counts only if the log has no report. */
  notices?: [RegExp, ReasonCode][];
}
