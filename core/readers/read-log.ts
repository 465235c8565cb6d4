import { SiteCollector } from "../identity/site-collector";
import type { Kind } from "../schema/kinds";
import { checkKept, checkOrigins, LONGEST_LINE, MOST_SITES, PastLimit, sizeInWords } from "../base/limits";
import { SanitizerTextReader } from "./compute-sanitizer/text";
import { SanitizerXmlReader } from "./compute-sanitizer/xml";
import { Dealer } from "./common/dealer";
import { RecordsReader } from "./thread-sanitizer/cusan-records";
import { withAssertsAsCauses } from "./guests/device-assert";
import { SummaryReader } from "./frameworks/summaries";
import { GoogleTestReader } from "./frameworks/google-test";
import { GuestReader } from "./guests/guests";
import { PytestReader } from "./frameworks/pytest";
import type { Reader, Sink } from "./common/reader";
import { ThreadSanitizerReader } from "./thread-sanitizer/text";
import type { Report, Site } from "../schema/report";
import type { Suite } from "../schema/suite";
import type { Reason } from "../schema/upload";
import { bodiesOn, bodyOfTest, testOfBody } from "../suites/on-stack";
import { Roll } from "../suites/roll";
import { DamagedLog, decodeLog, type Bytes } from "../text/decode";
import { DockerLines } from "../text/docker";
import { LineGatherer } from "../text/lines";
import { withoutEscapes } from "../text/prefixes";
import { clip } from "../base/words";
import { GUEST_TOOLS, type ReasonCode, type Tool } from "../schema/vocabulary";

/** A log may hold several formats. The first reader that takes a line has it. */
const READERS: readonly (new (sink: Sink) => Reader)[] = [
  RecordsReader,
  PytestReader,
  SanitizerTextReader,
  GoogleTestReader,
  SummaryReader,
  GuestReader,
  ThreadSanitizerReader,
  SanitizerXmlReader,
];

export interface Reading {
  /** Null if the log names no tool, or more than one. A guest tool counts only in a log of no other. */
  tool: Tool | null;
  reportCount: number;
  sites: Site[];
  /** Empty only if the log proves a complete run. */
  reasons: Reason[];
  notes: string[];
  /** If the log shows tests. */
  suite?: Suite;
}

export interface ReadOptions {
  /** Called with every report, consequences too. */
  onReport?: (report: Report) => void;
  /** With this a repeat may be given as the first of its like, which spares reading it. */
  takesRepeats?: boolean;
  /** For a caller that knows better which tests ran. */
  ignoresTests?: boolean;
  /** Reads the guest tools alone, or all the others. */
  guests?: "only" | "none";
}

const MOST_NOTES = 50;
const LONGEST_MESSAGE = 1000;
const NOT_UTF8 =
  "Some names in the reports are not in UTF-8, and show \ufffd for what could not be read. Save the log as UTF-8.";
/** These say only that something went wrong, so any other reason goes before them. */
const VAGUE: readonly ReasonCode[] = ["program-failed", "cut-short"];
/** All four of compute-sanitizer's tools report these. */
const OF_ANY_TOOL: ReadonlySet<Kind> = new Set(["api-error", "hardware-exception", "unknown"]);
const GUESTS: ReadonlySet<Tool> = new Set(GUEST_TOOLS);

class Ledger implements Sink {
  readonly wantsEveryReport: boolean;
  readonly roll = new Roll();
  private readonly collector = new SiteCollector();
  private readonly tools = new Set<Tool>();
  private readonly reasons = new Map<ReasonCode, string>();
  private readonly notes = new Set<string>();
  private readonly tests = new Map<string, string>();
  /** By its function, the last test to start. */
  private readonly begun = new Map<string | undefined, string>();
  private readonly bodies = new WeakMap<Report, string[]>();
  private readonly guests = new Set<Tool>();
  /** Whether a tool that is no guest has spoken. */
  private recognized = false;
  private reportCount = 0;
  /** Why part of the log was not read. */
  private refusal?: string;

  constructor(private readonly options: ReadOptions) {
    this.wantsEveryReport = options.onReport !== undefined && !options.takesRepeats;
  }

  report(report: Report, origin: string, test?: string): void {
    this.recognize(report.tool === "memcheck" && OF_ANY_TOOL.has(report.kind) ? undefined : report.tool);
    this.collector.add(report, origin, this.testOfReport(report, test));
    this.reportCount++;
    if (this.collector.contextLost) {
      this.doubt("context-lost", "A fault destroyed the CUDA context, so nothing after it was checked.");
    }
    this.options.onReport?.(report);
    checkKept(this.collector.kept);
  }

  /** A report may be printed tests after its kernel's launch, or into a log that has no line of the tests' own. */
  private testOfReport(report: Report, running: string | undefined): string | undefined {
    let bodies = this.bodies.get(report);
    if (!bodies) this.bodies.set(report, (bodies = bodiesOn(report)));
    if (bodies.length === 0) return running;
    const begun = this.begun.get(bodies.find((body) => this.begun.has(body)) ?? "");
    return begun ?? running ?? bodies.map(testOfBody).find(Boolean);
  }

  testOf(origin: string): string | undefined {
    return this.tests.get(origin);
  }

  setTest(origin: string, test: string | undefined): void {
    if (test === undefined) this.tests.delete(origin);
    else checkOrigins(this.tests.set(origin, test).size);
    if (test !== undefined && this.begun.size < MOST_SITES) this.begun.set(bodyOfTest(test), test);
  }

  endProcess(origin: string): void {
    this.collector.endProcess(origin);
  }

  doubt(code: ReasonCode, message: string): void {
    if (!this.reasons.has(code)) this.reasons.set(code, clip(message, LONGEST_MESSAGE));
  }

  testsFailed(summary: string): void {
    // Who reads a part of the output has run the program, and knows how it ended.
    if (!this.options.guests) this.doubt("program-failed", `The log says that tests failed: ${summary}`);
  }

  note(message: string): void {
    if (this.notes.size < MOST_NOTES) this.notes.add(clip(message, LONGEST_MESSAGE));
  }

  recognize(tool?: Tool): void {
    if (tool && GUESTS.has(tool)) return void this.guests.add(tool);
    this.recognized = true;
    if (tool) this.tools.add(tool);
  }

  /** Takes what stopped the reading, if it was the log's content. Anything else is thrown on. */
  stop(error: unknown): void {
    if (error instanceof DamagedLog)
      this.doubt("cut-short", `The gzip file is cut short or damaged (${error.message}).`);
    else if (error instanceof PastLimit) this.refuse(`The log was not read to its end: ${error.message}.`);
    else throw error;
  }

  refuse(message: string): void {
    this.refusal ??= message;
  }

  close(): Reading {
    const tools = this.recognized ? [...this.tools] : GUEST_TOOLS.filter((tool) => this.guests.has(tool)).slice(0, 1);
    const sites = withAssertsAsCauses(this.collector.sites);
    if (sites.some(({ report }) => report.raw.includes("\ufffd"))) this.note(NOT_UTF8);
    return {
      tool: tools.length === 1 ? (tools[0] ?? null) : null,
      reportCount: this.reportCount,
      sites,
      reasons: this.finalReasons(),
      notes: [...this.notes],
      suite: this.roll.suite,
    };
  }

  /** Of the guests, only LeakSanitizer shows that the program came to its end. */
  private doubtTheEnd(): void {
    if (this.guests.size === 0) {
      this.doubt("no-output", "There is no sanitizer output in this log, so nothing shows that a sanitizer ran.");
    } else if (this.reasons.size === 0 && !this.guests.has("lsan")) {
      this.doubt("cut-short", "Nothing in the log shows that the program ran to its end.");
    }
  }

  private finalReasons(): Reason[] {
    if (!this.recognized && !this.refusal && this.options.guests !== "only") this.doubtTheEnd();
    // A tool that gave up counts that as an error, and prints no summary.
    const gaveUp = (["tool-failed", "program-missing", "not-instrumented"] as const).some((code) =>
      this.reasons.has(code),
    );
    if (gaveUp || this.refusal) this.reasons.delete("cut-short");
    if (gaveUp && this.reportCount === 0) this.reasons.delete("reports-missing");
    const reasons = [...this.reasons].map(([code, message]) => ({ code, message }));
    reasons.sort((a, b) => VAGUE.indexOf(a.code) - VAGUE.indexOf(b.code));
    return this.refusal ? [{ code: "cut-short", message: this.refusal }, ...reasons] : reasons;
  }
}

/** Reads a log of any supported format as a stream. It throws only what its source throws, never over content. */
export async function readLog(source: Bytes, options: ReadOptions = {}): Promise<Reading> {
  const ledger = new Ledger(options);
  const { guests, ignoresTests } = options;
  const isWanted = (Format: unknown): boolean =>
    Format === GoogleTestReader || Format === SummaryReader
      ? !ignoresTests
      : !guests || (Format === GuestReader) === (guests === "only");
  const readers = READERS.filter(isWanted).map((Format) => new Format(ledger));
  const dealer = new Dealer(readers);
  const docker = new DockerLines((text) => dealer.deal(withoutEscapes(text)));
  const gatherer = new LineGatherer({
    lines: (text) => docker.write(text),
    skipped: () => ledger.refuse(`A line of more than ${sizeInWords(LONGEST_LINE)} was not read.`),
  });
  let unfinished = [gatherer, docker, dealer, ...readers];
  try {
    for await (const text of decodeLog(source)) gatherer.write(text);
  } catch (error) {
    ledger.stop(error);
    if (error instanceof PastLimit) unfinished = [dealer, ...readers];
  }
  for (const part of unfinished) {
    try {
      part.end();
    } catch (error) {
      ledger.stop(error);
    }
  }
  return ledger.close();
}
