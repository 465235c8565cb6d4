import { MOST_OPEN_LINES, MOST_REPORT_CHARS, PastLimit, sizeInWords } from "@/core/base/limits";
import type { Line } from "@/core/text/prefixes";
import { formatNumber } from "@/core/base/words";

/** How much text one reader holds in reports that it has not handed on. */
export class Backlog {
  lines = 0;
  chars = 0;

  constructor(readonly mostLinesEach: number) {}
}

/** The lines so far of one report. */
export class Draft {
  readonly lines: string[] = [];
  /** What all repeats of this report have in common. */
  key = "";
  private chars = 0;

  constructor(private readonly backlog: Backlog) {}

  /** `steady` is what the line has in common with the same line of a repeat. */
  add(line: string, steady: string): void {
    const { backlog } = this;
    if (this.lines.length >= backlog.mostLinesEach) {
      throw new PastLimit(`a report has more than ${formatNumber(backlog.mostLinesEach)} lines`);
    }
    if (backlog.chars + line.length > MOST_REPORT_CHARS || backlog.lines >= MOST_OPEN_LINES) {
      const most = `${sizeInWords(MOST_REPORT_CHARS)} or ${formatNumber(MOST_OPEN_LINES)} lines`;
      throw new PastLimit(`its unfinished reports exceed ${most}`);
    }
    this.lines.push(line);
    this.key += `${steady}\n`;
    this.chars += line.length;
    backlog.chars += line.length;
    backlog.lines++;
  }

  /** Whether it holds just these lines of one origin, less their margins and the last, which ended it. */
  isMadeOf(lines: readonly Line[], origin: string): boolean {
    if (lines.length !== this.lines.length + 1 || lines.some((line) => line.origin !== origin)) return false;
    return this.lines.every((own, i) => own === "" || lines[i]?.text.slice(-own.length) === own);
  }

  /** To be called once, when the reader no longer holds these lines. */
  release(): void {
    this.backlog.chars -= this.chars;
    this.backlog.lines -= this.lines.length;
  }
}
