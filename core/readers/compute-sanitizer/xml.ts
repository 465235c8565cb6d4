/** compute-sanitizer's `--xml` output, read a record at a time so that a cut or surrounded document still reads. */
import { checkOrigins, MOST_RECORD_LINES, PastLimit } from "@/core/base/limits";
import type { Report } from "../../schema/report";
import { copyOf } from "../../text/lines";
import type { Line } from "../../text/prefixes";
import { Backlog, Draft } from "../common/draft";
import type { Reader, Repeat, Repeats, Sink } from "../common/reader";
import { RepeatCache } from "../common/repeat-cache";
import { readXmlReport } from "./xml-report";
import { readElement } from "@/core/base/xml-tree";

const ROOT = /<(?:ComputeSanitizer|CudaMemcheck)Output\b/;
/** A web page's document type, in a program's output, is none of this reader's business. */
const DTD = /<!(?:ENTITY|DOCTYPE\s+(?:ComputeSanitizer|CudaMemcheck)Output)\b/;
const [SPACE, LESS_THAN, GREATER_THAN] = [32, 60, 62];
const OPEN = "<record>";
const CLOSE = "</record>";
/** Most lines are neither the start nor the end of anything. */
const LANDMARK = /record>|Output|<!/;
/** Threads, blocks and addresses. */
const VARYING = /<(?:[xyz]|address)>\w*<\//g;

export class SanitizerXmlReader implements Reader {
  readonly repeats?: Repeats;
  private inDocument = false;
  private hasDtd = false;
  private recognized = false;
  private readonly backlog = new Backlog(MOST_RECORD_LINES);
  private readonly known = new RepeatCache<Report>();
  /** Each origin's open record. */
  private readonly records = new Map<string, Draft>();
  /** The last record to end, if it was a repeat. */
  private lastRepeat: { lines: string[]; origin: string; report: Report } | undefined;

  constructor(private readonly sink: Sink) {
    if (!sink.wantsEveryReport) this.repeats = { varying: VARYING, madeOf: (lines) => this.repeatMadeOf(lines) };
  }

  isPlainlyOwn({ text }: Line): boolean {
    let at = 0;
    while (text.charCodeAt(at) === SPACE) at++;
    return (
      this.records.size > 0 && text.charCodeAt(at) === LESS_THAN && text.charCodeAt(text.length - 1) === GREATER_THAN
    );
  }

  take({ text, origin }: Line): boolean {
    if (this.records.size === 0 && !text.includes("<")) return false;
    if (!LANDMARK.test(text)) return this.add(text, origin);
    this.hasDtd ||= DTD.test(text);
    if (ROOT.test(text)) this.inDocument = this.recognized = true;
    if (this.inDocument && this.hasDtd) {
      throw new PastLimit("its XML declares a DTD or entities, which compute-sanitizer never writes");
    }
    let taken = false;
    for (const piece of text.split(/(?=<record>)|(?<=<\/record>)/)) {
      if (piece.startsWith(OPEN)) {
        this.close(origin);
        checkOrigins(this.records.size + 1);
        this.records.set(origin, new Draft(this.backlog));
      }
      if (this.add(piece, origin)) taken = true;
      if (piece.endsWith(CLOSE)) this.close(origin);
    }
    return taken;
  }

  private add(piece: string, origin: string): boolean {
    const record = this.records.get(origin);
    // Another program's record that was left open says nothing against the log around it.
    if (record && !this.inDocument && record.lines.length === MOST_RECORD_LINES) this.close(origin);
    else record?.add(piece, piece.replace(VARYING, ""));
    return record !== undefined;
  }

  private close(origin: string): void {
    const record = this.records.get(origin);
    if (!record) return;
    this.records.delete(origin);
    record.release();
    const repeat = this.sink.wantsEveryReport ? undefined : this.known.get(record.key);
    const report = repeat ?? this.read(record, origin);
    this.lastRepeat = repeat && { lines: record.lines, origin, report: repeat };
    if (report) this.sink.report(report, origin);
  }

  private repeatMadeOf(given: readonly Line[]): Repeat | undefined {
    if (given.length !== this.lastRepeat?.lines.length) return undefined;
    const { lines, origin, report } = this.lastRepeat;
    if (given.some((line, i) => line.origin !== origin || line.text.trim() !== lines[i]?.trim())) return undefined;
    return () => {
      this.close(origin);
      this.sink.report(report, origin);
      return true;
    };
  }

  private read({ lines, key }: Draft, origin: string): Report | undefined {
    // The tool breaks no line inside a tag or a value, so any such break was made by wrapping.
    const record = readElement(copyOf(lines.join("")));
    // Other programs have records too.
    if (!this.inDocument && !(record.child("kind") && record.child("what"))) return undefined;
    this.recognized = true;
    if (record.children.length === 0) return undefined;
    const report = readXmlReport(record, copyOf(lines.join("\n")));
    if (origin) report.origin = origin;
    if (!this.sink.wantsEveryReport) this.known.set(key, report, report.raw.length);
    return report;
  }

  end(): void {
    for (const origin of [...this.records.keys()]) this.close(origin);
    if (!this.recognized) return;
    this.sink.recognize();
    this.sink.doubt(
      "xml-only",
      "compute-sanitizer's XML does not say whether the program ran to its end: a crash leaves the same XML as a clean run. Its text log does.",
    );
  }
}
