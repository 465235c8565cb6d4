/** The output of ThreadSanitizer and ConcurrencySanitizer. Only a report's first line names the tool. */
import { checkOrigins, MOST_REPORT_LINES } from "@/core/base/limits";
import type { Report } from "../../schema/report";
import { copyOf } from "../../text/lines";
import { Margin } from "../../text/margin";
import { isTagOf, type Line } from "../../text/prefixes";
import { Unwrapper, Wrapped } from "../../text/unwrap";
import { Backlog, Draft } from "../common/draft";
import type { Reader, Repeat, Repeats, Sink } from "../common/reader";
import { RepeatCache } from "../common/repeat-cache";
import { NUMBERED_FRAME } from "../common/sanitizer-frames";
import { HEADER, readSanitizerReport, sortOfHeading } from "./report";

/** How the lines of a report begin. Anything else inside one is a wrapped rest, or the program's own output. */
const OWN_LINE =
  /^(?:#\d+ |(?:Previous )?(?:[Aa]tomic )?(?:[Rr]ead|[Ww]rite|access|[Mm]odifying)\b.*(?: of size | by |:$|origin)|Location is|Address 0x|Thread T\d|Mutex M\d|Cycle in|As if synch|Hint:|And \d+ more|and previously|Signal \d|\[failed to|SUMMARY: )/;
const HASH = 35;
const OWN_SUMMARY = /^SUMMARY: /;
const CRASH = /SEGV|BUS|FPE|ILL|ABRT|stack-overflow/;
/** Stands in while a line is being settled, so that one which is past a limit is not tried again. */
const NOTHING = new Wrapped("", 0);
const RULE = "==================";

function isWhole(line: string): boolean {
  const text = line.trim();
  if (NUMBERED_FRAME.test(text)) return /(?:[+(]0x[0-9a-f]+|\(BuildId: [0-9a-f]+)\)$/.test(text);
  return /(?::|\(pid=\d+\)|\+0x[0-9a-f]+\))$/.test(text) || /^(?:SUMMARY|Hint|Cycle|\[failed)/.test(text);
}

interface OpenReport {
  draft: Draft;
  margin: Margin;
  test: string | undefined;
  /** Held until the next line shows whether it was wrapped. */
  last: Wrapped;
}

interface Repeated {
  draft: Draft;
  origin: string;
  report: Report;
}

/** A margin of another shape than the first line's is told by what follows it. */
function withoutMargin(text: string, { margin }: OpenReport): string {
  const stripped = margin.strip(text);
  if (margin.length === 0 || stripped !== text) return stripped;
  const own = text.search(/(?<=\s)(?:#\d+ |(?:Previous )?(?:[Aa]tomic )?(?:[Rr]ead|[Ww]rite) of size |SUMMARY: )/);
  return own > 0 && !OWN_LINE.test(text.trim()) ? text.slice(own) : text;
}

/** Addresses, and the numbers of processes, threads and mutexes. Not the pid in a prefix, which names the origin. */
const VARYING =
  / at 0x[0-9a-f]+(?: in block \([\d, ]+\) thread \([\d, ]+\) lane \d+)?| \((?:pid=\d+\)\n|tid=\d+,)|hread T\d+|utex(?:es: [\w, ]+| M\d+(?: \(0x[0-9a-f]+)?)/g;

function steadyPart(line: string, isFirst: boolean): string {
  if (isFirst) return line.replace(/ \(pid=\d+\)$/, "");
  const text = line.trimStart();
  if (text === "") return "";
  return text.charCodeAt(0) === HASH ? line : sortOfHeading(text);
}

export class ThreadSanitizerReader implements Reader {
  readonly repeats?: Repeats;
  private readonly open = new Map<string, OpenReport>();
  /** For each origin, the reports read less those that a closing count has owned to. */
  private readonly uncounted = new Map<string, number>();
  private readonly known = new RepeatCache<Report>();
  private readonly backlog = new Backlog(MOST_REPORT_LINES);
  private readonly unwrapper = new Unwrapper(isWhole);
  private lastOrigin = "";
  /** The report that the last line ended as its rule, if it was a repeat. */
  private lastRepeat: Repeated | undefined;

  constructor(private readonly sink: Sink) {
    if (!sink.wantsEveryReport) this.repeats = { varying: VARYING, madeOf: (lines) => this.repeatMadeOf(lines) };
  }

  take({ whole, text, origin }: Line): boolean {
    this.lastRepeat = undefined;
    const width = whole.length;
    const report = this.open.get(origin) ?? this.adopt(text, origin);
    const mayAnnounce = text.includes("Sanitizer") && !(report && OWN_SUMMARY.test(text));
    if (mayAnnounce && this.takeAnnouncement(text, origin, width)) return true;
    if (!report) {
      // The rest of a wrapped line has no prefix.
      if (origin === "") this.addPiece(this.open.get(this.lastOrigin), text);
      return false;
    }
    this.lastOrigin = origin;
    const line = withoutMargin(text, report);
    const content = line.trim();
    if (content === RULE) {
      this.lastRepeat = this.close(origin);
    } else if (content === "" || OWN_LINE.test(content)) {
      this.addLine(report, line, width);
    } else {
      this.addPiece(report, line);
      return false;
    }
    return true;
  }

  /** Whoever copied the log may have begun just after the first line's tag. */
  private adopt(text: string, origin: string): OpenReport | undefined {
    const report = this.open.size > 0 ? this.open.get(this.lastOrigin) : undefined;
    const hasOnlyItsFirstLine = report && report.draft.lines.length === (report.last.head === "" ? 1 : 0);
    if (!hasOnlyItsFirstLine || !isTagOf(this.lastOrigin, origin) || !OWN_LINE.test(text.trim())) return undefined;
    this.open.delete(this.lastOrigin);
    this.open.set(origin, report);
    return report;
  }

  /** The lines that name the tool: a report's first, the closing count, and its failures. */
  private takeAnnouncement(text: string, origin: string, width: number): boolean {
    const header = HEADER.exec(text);
    if (header) {
      this.close(origin);
      this.lastOrigin = origin;
      this.unwrapper.measure(width);
      this.open.set(origin, {
        draft: new Draft(this.backlog),
        margin: new Margin(text.slice(0, header.index)),
        test: this.sink.testOf(origin),
        last: new Wrapped(text.slice(header.index), width),
      });
      checkOrigins(this.open.size);
      return true;
    }
    const closing = /ThreadSanitizer: reported (\d+) warnings/.exec(text);
    if (closing) {
      this.close(origin);
      this.count(origin, -Number(closing[1]));
      this.sink.recognize("tsan");
      return true;
    }
    const failure = /(?:ERROR|FATAL): ThreadSanitizer\b.*|ThreadSanitizer: (?:CHECK failed|unsupported|failed).*/.exec(
      text,
    );
    if (!failure) return !this.open.has(origin) && this.takeStraySummary(text);
    this.close(origin);
    this.sink.recognize("tsan");
    this.sink.doubt(CRASH.test(text) ? "crashed" : "tool-failed", failure[0]);
    return true;
  }

  /** A report's last line with none before it, as `tail` or `grep` leaves it. */
  private takeStraySummary(text: string): boolean {
    const summary = /SUMMARY: (?:Thread|Concurrency)Sanitizer: (\S+).*/.exec(text);
    if (!summary || CRASH.test(summary[1] ?? "")) return false;
    this.sink.recognize();
    this.sink.doubt("reports-missing", `The log has only the end of a report: ${summary[0]}`);
    return true;
  }

  private addPiece(report: OpenReport | undefined, text: string): void {
    if (report && report.last.head !== "") report.last.add(text);
  }

  private addLine(report: OpenReport, line: string, width: number): void {
    const { last } = report;
    // Blank lines may follow a report that was cut short, for as long as the log goes on.
    if (line === "" && last.head === "") return;
    report.last = NOTHING;
    this.settle(report, last);
    this.unwrapper.measure(width);
    report.last = new Wrapped(line, width);
  }

  /** Moves a line into the report, now that nothing more of it can come. */
  private settle({ draft }: OpenReport, last: Wrapped): void {
    const line = last.pieces ? this.unwrapper.join(last) : last.head;
    draft.add(line, steadyPart(line, draft.lines.length === 0));
  }

  private close(origin: string): Repeated | undefined {
    const open = this.open.get(origin);
    if (!open) return undefined;
    this.open.delete(origin);
    if (open.last.head !== "") this.settle(open, open.last);
    open.draft.release();
    const repeat = this.sink.wantsEveryReport ? undefined : this.known.get(open.draft.key);
    this.emit(repeat ?? this.read(open.draft, origin), origin, open.test);
    return repeat && { draft: open.draft, origin, report: repeat };
  }

  private repeatMadeOf(lines: readonly Line[]): Repeat | undefined {
    if (!this.lastRepeat) return undefined;
    const { draft, origin, report } = this.lastRepeat;
    if (!draft.isMadeOf(lines, origin)) return undefined;
    return () => {
      this.close(origin);
      this.lastOrigin = origin;
      this.emit(report, origin, this.sink.testOf(origin));
      return true;
    };
  }

  private emit(report: Report, origin: string, test: string | undefined): void {
    this.count(origin, 1);
    this.sink.report(report, origin, test);
  }

  private read(draft: Draft, origin: string): Report {
    const raw = copyOf(draft.lines.join("\n").trimEnd());
    const lines = raw.split("\n").map((line) => line.trim());
    const report = readSanitizerReport(lines, raw);
    if (origin) report.origin = origin;
    if (!this.sink.wantsEveryReport) this.known.set(draft.key, report, raw.length);
    return report;
  }

  private count(origin: string, reports: number): void {
    this.uncounted.set(origin, (this.uncounted.get(origin) ?? 0) + reports);
    checkOrigins(this.uncounted.size);
  }

  end(): void {
    for (const origin of [...this.open.keys()]) this.close(origin);
    for (const uncounted of this.uncounted.values()) {
      if (uncounted > 0)
        this.sink.doubt("cut-short", "The log has no closing count to show that the program ran to its end.");
      if (uncounted < 0)
        this.sink.doubt("reports-missing", `ThreadSanitizer counted ${-uncounted} more reports than the log shows.`);
    }
  }
}
