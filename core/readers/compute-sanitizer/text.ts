/** The text output of compute-sanitizer and cuda-memcheck: every line of theirs carries a marker of nine `=`. */
import { checkOrigins, MOST_REPORT_LINES } from "@/core/base/limits";
import type { Report } from "../../schema/report";
import { copyOf } from "../../text/lines";
import { isTagOf, type Line } from "../../text/prefixes";
import { Unwrapper, Wrapped } from "../../text/unwrap";
import { Backlog } from "../common/draft";
import type { Reader, Repeat, Repeats, Sink } from "../common/reader";
import { RepeatCache } from "../common/repeat-cache";
import { OpenBlocks, Part, partOf, VARYING, type Block } from "./text-blocks";
import { isWhole, MARKER, markerIn, textOf } from "./text-lines";
import { readTextReport } from "./text-report";
import { isBookkeeping, isMark, Session } from "./text-session";

const MOST_UNEXPLAINED = 1000;
/** Each of these lines keeps a chunk of the log in memory. */
const MOST_UNMARKED = 64;
const COMPLAINT = /^(?:error|fatal(?: error)?) ?:/i;

/** What the streams of one log have in common. */
interface Shared {
  sink: Sink;
  known: RepeatCache<Report>;
  backlog: Backlog;
}

/** The output of one origin. */
class Stream {
  private readonly sink: Sink;
  private readonly known: RepeatCache<Report>;
  private readonly session: Session;
  private readonly blocks: OpenBlocks;
  /**
   * Text of no known kind and with no stack: reports if the summary counts more than were read, and else remarks,
   * the tool's or those of a program that draws its headings with the same marker.
   */
  private readonly unexplained: { report: Report; ended: boolean }[] = [];
  private recognized = false;
  /** The last report, if it came without its lines. It stands in for an ended block. */
  private repeat: Report | undefined;
  private testOfRepeat: string | undefined;

  constructor(
    { sink, known, backlog }: Shared,
    readonly origin: string,
  ) {
    this.sink = sink;
    this.known = known;
    this.session = new Session(sink, origin);
    this.blocks = new OpenBlocks(backlog, (block) => this.readBlock(block));
  }

  /** `unmarked` is its origin's line before this one, if that had no marker. */
  add(line: string, unmarked: string | undefined): void {
    const text = textOf(line);
    const part = partOf(line, text);
    if (part === Part.Blank) return this.blocks.endOne();
    if (part === Part.Headline || part === Part.At) this.emitRepeat();
    else if (this.repeat) this.reopen(this.repeat);

    let block = part === Part.Headline ? this.blocks.start() : this.blocks.find(line, part);
    if (!block) {
      // Whoever copied the log began just after the headline's marker, or later still.
      const headline = (part === Part.At && unmarked?.trim()) || "Report without its first line";
      block = this.blocks.start();
      block.add(`${MARKER} ${headline}`, Part.Headline);
    }
    if (block.draft.lines.length <= 1) block.test ??= this.sink.testOf(this.origin);
    // A summary stays here until the log ends, and there may be one for each of thousands of tests.
    const isLast = part === Part.Headline && isBookkeeping(text);
    block.add(isLast ? copyOf(line) : line, part);
    if (isLast) block.ended = true;
  }

  /** The known report that these lines, the last to be added, are a repeat of. */
  repeatIn(lines: readonly Line[]): Report | undefined {
    const draft = this.blocks.onlyEnded()?.draft;
    return draft?.isMadeOf(lines, this.origin) ? this.known.get(draft.key) : undefined;
  }

  addRepeat(report: Report): boolean {
    if (!this.blocks.flushEnded()) return false;
    this.emitRepeat();
    this.repeat = report;
    this.testOfRepeat = this.sink.testOf(this.origin);
    return true;
  }

  private emitRepeat(): void {
    const { repeat } = this;
    this.repeat = undefined;
    if (repeat) this.emit(repeat, this.testOfRepeat);
  }

  /** Some reports go on after a blank line. */
  private reopen({ raw }: Report): void {
    this.repeat = undefined;
    for (const line of raw.split("\n")) this.add(line, undefined);
    this.blocks.endOne();
  }

  private readBlock({ draft, ended, test }: Block): void {
    const repeat = this.sink.wantsEveryReport ? undefined : this.known.get(draft.key);
    if (repeat) {
      draft.release();
      return this.emit(repeat, test);
    }
    const raw = copyOf(draft.lines.join("\n"));
    const texts = raw.split("\n").map(textOf);
    const [headline = ""] = texts;
    const report = readTextReport(texts, raw);
    if (this.origin) report.origin = this.origin;

    const inKernel = report.stacks.some((stack) => stack.role === "device");
    const isUnknown = report.kind === "unknown";
    const isNotice = isUnknown && !inKernel && this.session.readNotice(headline);
    const isBare = isUnknown && report.stacks.length === 0 && (texts.length === 1 || !COMPLAINT.test(headline));
    if (!isNotice && isBare && this.unexplained.length < MOST_UNEXPLAINED) {
      this.unexplained.push({ report, ended });
      return;
    }
    draft.release();
    if (isNotice) return this.recognize();
    if (isBare && !(this.recognized && report.severity === "error")) return;
    if (!isBare && !this.sink.wantsEveryReport) this.known.set(draft.key, report, raw.length);
    this.emit(report, test);
  }

  private recognize(): void {
    this.recognized = true;
    this.sink.recognize();
  }

  private emit(report: Report, test: string | undefined): void {
    this.recognized = true;
    this.session.countReport();
    this.sink.report(report, this.origin, test);
  }

  end(): void {
    this.emitRepeat();
    this.blocks.flush();
    for (const { report, ended } of this.unexplained) this.explain(report, ended);
    if (this.recognized) this.session.end();
  }

  private explain(report: Report, ended: boolean): void {
    const [headline = "", ...body] = report.raw.split("\n").map(textOf);
    // A lone line must end as a report does: a cut log ends in half a line.
    const counted = this.session.mayHaveCounted(ended || body.length > 0);
    if (COMPLAINT.test(headline)) {
      this.recognize();
      this.sink.doubt("tool-failed", `compute-sanitizer says: ${headline}`);
    } else if (counted && (body.length > 0 || (this.recognized && report.severity === "error"))) {
      this.recognized = true;
      this.session.countLateReport();
      this.sink.report(report, this.origin);
    } else if (this.recognized) {
      this.sink.note([headline, ...body].join(" "));
    }
  }
}

export class SanitizerTextReader implements Reader {
  readonly repeats?: Repeats;
  private readonly shared: Shared;
  private readonly streams = new Map<string, Stream>();
  private readonly unwrapper = new Unwrapper(isWhole);
  /** The last marked line, held until the next shows whether it was wrapped; its stream; the unmarked line above it. */
  private held: Wrapped | undefined;
  private stream: Stream | undefined;
  private aboveHeld: string | undefined;
  /** The origins whose last line had no marker, with that line. */
  private readonly unmarked = new Map<string, string>();

  constructor(sink: Sink) {
    this.shared = { sink, known: new RepeatCache(), backlog: new Backlog(MOST_REPORT_LINES) };
    if (!sink.wantsEveryReport) this.repeats = { varying: VARYING, madeOf: (lines) => this.repeatMadeOf(lines) };
  }

  take(line: Line): boolean {
    const { whole, text, origin } = line;
    const at = markerIn(text);
    if (at < 0) {
      if (this.held && !this.mayContinue(this.held, line)) this.release();
      if (this.unmarked.size >= MOST_UNMARKED) this.unmarked.clear();
      this.unmarked.set(origin, text);
      return false;
    }
    if (this.stream?.origin !== origin) this.adoptHeadline(text.slice(at), origin);
    this.release();
    this.unwrapper.measure(whole.length);
    // The first line of a copy may have lost its tag too.
    this.aboveHeld = this.unmarked.get(origin) ?? (this.stream ? undefined : [...this.unmarked.values()].at(-1));
    this.unmarked.delete(origin);
    if (this.stream?.origin !== origin) this.stream = this.streamOf(origin);
    this.held = new Wrapped(at === 0 ? text : text.slice(at), whole.length);
    return true;
  }

  /** Whoever copied the log may have begun just after the tag of a report's first line. */
  private adoptHeadline(line: string, origin: string): void {
    const { held, stream } = this;
    if (!held || !stream || this.streams.has(origin) || !isTagOf(stream.origin, origin)) return;
    const [above, part] = [textOf(held.head), partOf(line, textOf(line))];
    const isBody = part !== Part.Headline && part !== Part.Blank;
    if (isBody && partOf(held.head, above) === Part.Headline && !isBookkeeping(above)) {
      this.stream = this.streamOf(origin);
    }
  }

  private repeatMadeOf(lines: readonly Line[]): Repeat | undefined {
    const { held, stream } = this;
    // A blank line is never wrapped, so it need not wait for the next.
    if (!held || !stream || textOf(held.head) !== "") return undefined;
    this.release();
    const report = stream.repeatIn(lines);
    if (!report) return undefined;
    return () => {
      this.release();
      this.unmarked.delete(stream.origin);
      return stream.addRepeat(report);
    };
  }

  private mayContinue(held: Wrapped, { whole, text, origin }: Line): boolean {
    if (held.head.length === held.width) return held.add(whole);
    return origin === "" || origin === this.stream?.origin ? held.add(text) : true;
  }

  private streamOf(origin: string): Stream {
    let stream = this.streams.get(origin);
    if (!stream) {
      checkOrigins(this.streams.size + 1);
      this.streams.set(origin, (stream = new Stream(this.shared, origin)));
    }
    return stream;
  }

  private release(): void {
    const { held } = this;
    if (!held) return;
    this.held = undefined;
    // What follows a run's start or end is the program's, however much it looks like the rest of a frame.
    const mayBeWrapped = held.pieces !== undefined && textOf(held.head) !== "" && !isMark(textOf(held.head));
    this.stream?.add(mayBeWrapped ? this.unwrapper.join(held) : held.head, this.aboveHeld);
  }

  end(): void {
    try {
      this.release();
    } finally {
      for (const stream of this.streams.values()) stream.end();
    }
  }
}
