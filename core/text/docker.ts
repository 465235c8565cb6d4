import { parseJson } from "../base/json";
import { LONGEST_LINE } from "../base/limits";

const START = '{"log":"';

/** Unpacks the lines of Docker's json-file driver, which cuts a long line into several entries. */
export class DockerLines {
  /** Of standard output, and of standard error. */
  private readonly unfinished = ["", ""];

  constructor(private readonly onLines: (lines: string) => void) {}

  /** Takes whole lines, with LF between them. Those that are no entry pass as they are. */
  write(lines: string): void {
    if (!lines.includes(START)) return this.onLines(lines);
    const unpacked = lines.split("\n").flatMap((line) => (line.startsWith(START) ? this.textOf(line) : line));
    if (unpacked.length > 0) this.onLines(unpacked.join("\n"));
  }

  end(): void {
    for (const line of this.unfinished.filter(Boolean)) this.onLines(line);
  }

  private textOf(line: string): string | [] {
    const entry = parseJson(line) as { log: unknown; stream?: unknown } | undefined;
    if (!entry) return line;
    const stream = Number(entry.stream === "stderr");
    const text = this.unfinished[stream] + String(entry.log);
    const isWhole = text.endsWith("\n") || text.length > LONGEST_LINE;
    this.unfinished[stream] = isWhole ? "" : text;
    return isWhole ? text.replace(/\r{0,2}\n$/, "").replace(/\r\n?/g, "\n") : [];
  }
}
