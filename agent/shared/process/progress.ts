import { printable, tell } from "../terminal";

const HEARTBEAT_MS = 60_000;
const REDRAW_MS = 1000;
const CLEAR_LINE = "\r\x1b[K";
const NEWLINE = 0x0a;

/** Shows that a run is alive: a line that ticks on a terminal, and elsewhere a word after each silent minute. */
export class Progress {
  private readonly startedAt = Date.now();
  private readonly onTerminal = process.stderr.isTTY && process.env.TERM !== "dumb";
  private readonly timer: NodeJS.Timeout;
  private drawn = false;
  private midLine = false;

  constructor(private readonly label: string) {
    tell(`running ${label}`);
    this.timer = setInterval(() => this.show(), this.onTerminal ? REDRAW_MS : HEARTBEAT_MS);
  }

  /** Makes way for a piece of the program's output. */
  beforeOutput(chunk: Buffer): void {
    this.clear();
    this.midLine = chunk.at(-1) !== NEWLINE;
    this.timer.refresh();
  }

  end(): void {
    clearInterval(this.timer);
    this.clear();
    if (this.midLine) process.stderr.write("\n");
  }

  private show(): void {
    const seconds = Math.round((Date.now() - this.startedAt) / 1000);
    const text = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} running ${this.label}`;
    if (!this.onTerminal) return tell(text);
    // Half a line may be a prompt, which must stay readable.
    if (this.midLine) return;
    process.stderr.write(CLEAR_LINE + printable(text).slice(0, (process.stderr.columns || 80) - 1));
    this.drawn = true;
  }

  private clear(): void {
    if (this.drawn) process.stderr.write(CLEAR_LINE);
    this.drawn = false;
  }
}
