import type { ReasonCode } from "@/core/schema/vocabulary";
import type { Sink } from "../common/reader";
import { toCount } from "../common/values";

const BANNER = /^(?:COMPUTE-SANITIZER|CUDA-MEMCHECK)$/;
const BOOKKEEPING = new RegExp(`${BANNER.source}|^(?:ERROR|RACECHECK) SUMMARY:`);
const ERROR_SUMMARY = /^ERROR SUMMARY: ([\d,]+) errors?\.?$/;
const RACE_SUMMARY = /^RACECHECK SUMMARY: ([\d,]+) hazards? displayed \(([\d,]+) errors?, ([\d,]+) warnings?\)/;
const LEAK_SUMMARY = /^LEAK SUMMARY: [\d,]+ bytes? leaked in ([\d,]+) allocations?/;
const NOT_PRINTED = /^ERROR SUMMARY: ([\d,]+) errors? (?:was|were) not printed/;

/** What the tool says when it did not see, or did not show, everything. The message is its own unless one is given. */
const FAILURES: [RegExp, ReasonCode, string?][] = [
  [/(?:was|were) not printed|were skipped|records have been dropped|maximum number of \w+ reached/i, "reports-missing"],
  [/process didn't terminate successfully/, "crashed", "The program crashed or was killed under compute-sanitizer."],
  // As when the program and the tool's helper are killed together.
  [/couldn't find exit code/, "cut-short", "compute-sanitizer did not see how the program ended."],
  [/^Target application returned an error/, "program-failed", "The program exited with an error."],
  [/application doesn't exist|could not be (?:found|launched)|could not run/i, "program-missing"],
  [
    /terminated before first instrumented API call/,
    "not-instrumented",
    "The program ended before its first CUDA call, so compute-sanitizer checked nothing.",
  ],
  [
    /^Internal \w+ (?:Error|Warning)|^No [\w-]+ results found|No attachable process|^Unable to |^Failed to /,
    "tool-failed",
  ],
  [/go undetected|(?:not be|n't be|were not|was not) (?:checked|tracked|instrumented)|not supported/i, "tool-failed"],
  // The tool's warnings about itself are not counted in its summary, and each release words new ones.
  [
    /^warn(?:ing)? ?:.*\b(?:in(?:correct|accurate|complete)|overflow|unable|fail|cannot|could not|disabl|skip|ignor)/i,
    "tool-failed",
  ],
];

/** Says nothing against the run, even where it speaks of something "not supported". */
const ADVICE =
  /^(?:This tool is deprecated|Please use the compute-sanitizer|Variable environment|Generating coredump|Coredump )/i;

/** Whether a line, as it stands, marks a run's start or end. */
export const isMark = (text: string): boolean => [BANNER, ERROR_SUMMARY, RACE_SUMMARY].some((mark) => mark.test(text));

export function isBookkeeping(text: string): boolean {
  return BOOKKEEPING.test(text);
}

/** Follows one process's output from its banner to its summary, to tell whether the log shows all that happened. */
export class Session {
  private unfinished = 0;
  private reportsSinceSummary = 0;
  private read = 0;
  private declared = 0;
  private notPrinted = 0;
  private leaks = 0;
  private summarized = false;

  constructor(
    private readonly sink: Sink,
    private readonly origin: string,
  ) {}

  /** Whether text of no known kind may be a report. With no summary to say so, its looks decide. */
  mayHaveCounted(looksLikeReport: boolean): boolean {
    return this.summarized ? this.declared - this.notPrinted > this.read : looksLikeReport;
  }

  countReport(): void {
    this.read++;
    this.reportsSinceSummary++;
  }

  /** Returns whether the line is one of the tool's words about the run itself. */
  readNotice(text: string): boolean {
    if (BANNER.test(text)) this.unfinished++;
    else if (!this.readSummary(text)) return this.readFailure(text);
    return true;
  }

  private readSummary(text: string): boolean {
    const summary = ERROR_SUMMARY.exec(text) ?? RACE_SUMMARY.exec(text);
    if (!summary) return false;
    const [shown = 0, errors = 0, warnings = 0] = summary.slice(1).map(toCount);
    if (text.startsWith("RACECHECK")) this.sink.recognize("racecheck");
    this.declared += Math.max(shown, errors + warnings);
    this.unfinished = Math.max(0, this.unfinished - 1);
    if (this.unfinished === 0) this.sink.endProcess(this.origin);
    this.reportsSinceSummary = 0;
    this.summarized = true;
    return true;
  }

  private readFailure(text: string): boolean {
    if (ADVICE.test(text)) return true;
    this.notPrinted += toCount(NOT_PRINTED.exec(text)?.[1]) ?? 0;
    this.leaks += toCount(LEAK_SUMMARY.exec(text)?.[1]) ?? 0;
    const failure = FAILURES.find(([pattern]) => pattern.test(text));
    if (failure) this.sink.doubt(failure[1], failure[2] ?? `compute-sanitizer says: ${text}`);
    else if (text.startsWith("LEAK SUMMARY")) this.sink.recognize("memcheck");
    return failure !== undefined || /^(?:LEAK|ERROR|RACECHECK) SUMMARY/.test(text);
  }

  end(): void {
    // cuda-memcheck could leave leaks out of its count of errors.
    const counted = Math.max(this.declared, this.leaks);
    if (!this.summarized || this.unfinished > 0 || this.reportsSinceSummary > 0) {
      this.sink.doubt("cut-short", "The log ends before compute-sanitizer's summary.");
    } else if (counted > this.read) {
      const message = `compute-sanitizer counted ${counted} errors, but the log shows ${this.read}.`;
      this.sink.doubt("reports-missing", message);
    }
  }

  /** Counts a report that is only known to be one once the summary has been read. */
  countLateReport(): void {
    this.read++;
  }
}
