/** Gathers the reports of the tools that print among a program's own output. Each has a file that says how. */
import { checkOrigins, MOST_REPORT_LINES } from "@/core/base/limits";
import type { Report } from "@/core/schema/report";
import { copyOf } from "@/core/text/lines";
import { Margin } from "@/core/text/margin";
import { isTagOf, type Line } from "@/core/text/prefixes";
import { isUsualWidth, Lookback, Unwrapper, Wrapped } from "@/core/text/unwrap";
import { addressSanitizer } from "./address-sanitizer";
import { cudaGdb } from "./cuda-gdb";
import { deviceAssert } from "./device-assert";
import { Backlog, Draft } from "../common/draft";
import type { GuestFormat } from "./guest-format";
import { leakSanitizer } from "./leak-sanitizer";
import type { Reader, Sink } from "../common/reader";
import { RepeatCache } from "../common/repeat-cache";
import { torchSanitizer } from "./torch-sanitizer";
import { undefinedBehavior } from "./undefined-behavior";

const FORMATS = [leakSanitizer, addressSanitizer, undefinedBehavior, deviceAssert, cudaGdb, torchSanitizer];
const ANY_CUE = new RegExp(FORMATS.map(({ cue }) => cue.source).join("|"));
/** Another sanitizer's report begins, whose frames look the same. */
const OTHER_REPORT = /^={18,}$|WARNING: \w+Sanitizer: /;
/** After so many lines of the program's own, a report that has no last line is over. */
const MOST_STRAY_LINES = 10;

interface Open {
  format: GuestFormat;
  origin: string;
  test: string | undefined;
  margin: Margin;
  draft: Draft;
  /** Held until the next line shows whether it was wrapped. */
  last: Wrapped | undefined;
}

export class GuestReader implements Reader {
  private readonly open = new Map<string, Open>();
  private readonly backlog = new Backlog(MOST_REPORT_LINES);
  private readonly known = new RepeatCache<Report>();
  private readonly unwrappers = new Map(FORMATS.map((format) => [format, new Unwrapper((l) => format.isWhole(l))]));
  private readonly lookback = new Lookback();
  private readonly reported = new Set<GuestFormat>();
  /** Lines that speak of a report, for the formats that may turn out to have none. */
  private readonly traces = new Map<GuestFormat, string>();
  private latest: Open | undefined;

  constructor(private readonly sink: Sink) {}

  take(line: Line): boolean {
    const report = this.open.size > 0 ? this.reportOf(line) : undefined;
    if (report && this.takeBody(report, line)) return true;
    const hasCue = ANY_CUE.test(this.lookback.withSeam(line));
    if (hasCue && (this.takeStart(line) || this.takeNotice(line))) return true;
    if (this.open.size > 0) this.addPiece(line);
    if (hasCue) this.lookback.clear();
    this.lookback.add(line);
    return false;
  }

  /** Whoever copied the log may have begun just after the first line's tag. */
  private reportOf({ origin, text }: Line): Open | undefined {
    const { latest, open } = this;
    if (open.has(origin) || !latest?.last || latest.draft.lines.length > 0) return open.get(origin);
    if (!isTagOf(latest.origin, origin) || !latest.format.belongs?.(text, [latest.last.head])) return undefined;
    open.delete(latest.origin);
    open.set((latest.origin = origin), latest);
    return latest;
  }

  private takeBody(report: Open, { text, whole }: Line): boolean {
    const { format, draft, last } = report;
    const line = report.margin.strip(text);
    const content = line.trim();
    if (content === "" && last?.head === "") return true;
    const isOver = OTHER_REPORT.test(content) || format.end?.test(content) === true;
    const above = draft.lines.length < 8 ? [...draft.lines, last?.head ?? ""] : [last?.head ?? ""];
    const belongs = content === "" || format.belongs?.(line, above) === true;
    if (belongs) {
      this.settle(report);
      this.hold(report, content === "" ? "" : line, whole.length);
    }
    if (isOver) this.close(report);
    return belongs;
  }

  private takeStart(line: Line): boolean {
    for (const { text, from, joined } of this.lookback.readings(line)) {
      for (const format of FORMATS) {
        const at = format.start(text);
        if (at < 0 || (joined > 0 && at > 0)) continue;
        if (joined > 0) this.latest?.last?.pieces?.splice(-joined);
        this.begin(format, from.origin, new Margin(text.slice(0, at)), text.slice(at), line.whole.length);
        return true;
      }
    }
    return false;
  }

  private begin(format: GuestFormat, origin: string, margin: Margin, first: string, width: number): void {
    this.close(this.open.get(origin));
    const draft = new Draft(this.backlog);
    const report: Open = { format, origin, test: this.sink.testOf(origin), margin, draft, last: undefined };
    this.open.set(origin, report);
    this.hold(report, first, width);
    checkOrigins(this.open.size);
  }

  private takeNotice({ text }: Line): boolean {
    for (const format of FORMATS) {
      for (const [pattern, code] of format.notices ?? []) {
        const at = text.search(pattern);
        if (at < 0) continue;
        this.sink.recognize(format.tool);
        if (code === "reports-missing") this.traces.set(format, copyOf(text.slice(at, at + 300)));
        else this.sink.doubt(code, text.slice(at));
        return true;
      }
    }
    return false;
  }

  /** The rest of a wrapped line has no prefix, though it may look as if it had one. */
  private addPiece({ origin, text, whole }: Line): void {
    const own = this.open.get(origin);
    const report = own ?? (origin === "" || this.latest?.origin === "" ? this.latest : undefined);
    const last = report?.last;
    if (!last) return;
    const hasRoom = last.add(own && origin ? report.margin.strip(text) : whole);
    const isStray = (last.pieces?.length ?? 0) > MOST_STRAY_LINES && !isUsualWidth(last.width);
    if (!hasRoom || (isStray && report.format.isWhole(last.head.trimEnd()))) this.close(report);
  }

  private hold(report: Open, line: string, width: number): void {
    this.unwrappers.get(report.format)?.measure(width);
    report.last = new Wrapped(line, width);
    this.latest = report;
    this.lookback.clear();
  }

  /** Moves the held line into the report, now that nothing more of it can come. */
  private settle(report: Open): void {
    const { last, format, draft } = report;
    if (!last) return;
    report.last = undefined;
    const line = last.pieces && last.head !== "" ? this.unwrappers.get(format)!.join(last) : last.head;
    draft.add(line, format.varying ? line.replace(format.varying, "") : "");
  }

  private close(report: Open | undefined): void {
    if (!report) return;
    const { format, origin, draft } = report;
    this.open.delete(origin);
    try {
      this.settle(report);
    } finally {
      draft.release();
      this.reported.add(format);
      if (format.aftermath) this.sink.doubt("context-lost", format.aftermath);
      this.sink.report(this.read(report), origin, report.test);
    }
  }

  private read({ format, origin, draft }: Open): Report {
    const mayRepeat = format.varying !== undefined && !this.sink.wantsEveryReport;
    const repeat = mayRepeat ? this.known.get(draft.key) : undefined;
    if (repeat) return repeat;
    const raw = copyOf(draft.lines.join("\n").trimEnd());
    const lines = raw.split("\n").map((line) => line.trim());
    const report = format.read(lines.filter(Boolean), raw);
    if (origin) report.origin = origin;
    if (mayRepeat) this.known.set(draft.key, report, raw.length);
    return report;
  }

  end(): void {
    for (const report of [...this.open.values()]) {
      if (report.format === leakSanitizer) this.sink.doubt("cut-short", "The log ends before LeakSanitizer's summary.");
      this.close(report);
    }
    for (const [format, line] of this.traces) {
      if (!this.reported.has(format)) this.sink.doubt("reports-missing", `The log has only part of a report: ${line}`);
    }
  }
}
