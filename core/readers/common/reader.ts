import type { Report } from "@/core/schema/report";
import type { Roll } from "@/core/suites/roll";
import type { Line } from "@/core/text/prefixes";
import type { ReasonCode, Tool } from "@/core/schema/vocabulary";

/** Where a reader puts what it learns. */
export interface Sink {
  /** Whether each report must be read in full. If not, a repeat may be handed over as the first of its like. */
  readonly wantsEveryReport: boolean;
  /** `origin` printed it, though the first of its like may have come from another. */
  report(report: Report, origin: string, test?: string): void;
  /** The test that this origin is running. A reader asks as a report begins, since it hands the report on later. */
  testOf(origin: string): string | undefined;
  setTest(origin: string, test: string | undefined): void;
  readonly roll: Roll;
  /** Every process of this origin has ended. */
  endProcess(origin: string): void;
  /** A reason why the run is not complete. */
  doubt(code: ReasonCode, message: string): void;
  /** A framework's summary says so. The tool does not under `--check-exit-code no`, or behind a script. */
  testsFailed(summary: string): void;
  note(message: string): void;
  /** The log holds this format's output, and names the tool if one is given. */
  recognize(tool?: Tool): void;
}

/** Counts one more repeat of a report. False if the reader is amid something else, and needs the lines. */
export type Repeat = () => boolean;

/** What lets a reader's repeats be counted without their lines being read. */
export interface Repeats {
  /** Matches all that may differ between two repeats. It has no capturing group. */
  varying: RegExp;
  /** Undefined unless these lines, the last that were offered, are one whole report of a known sort and nothing else. */
  madeOf(lines: readonly Line[]): Repeat | undefined;
}

/** Reads one format. Every reader is offered each line in turn, until one takes it. Throws `PastLimit`. */
export interface Reader {
  readonly repeats?: Repeats;
  /** Whether a line goes on with its report so plainly that no other reader need see it. */
  isPlainlyOwn?(line: Line): boolean;
  take(line: Line): boolean;
  end(): void;
}
