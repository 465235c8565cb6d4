// Follows a launch: which tests it runs, and between which of them each file of reports has grown.
import { readdirSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { append } from "@/core/base/group";
import type { Output } from "@/agent/shared/process/ending";
import { sizeOf, Tail } from "@/agent/shared/tail";
import type { Framework, Listener } from "./framework";
import { Timeline } from "./timeline";

const TICK_MS = 5;
const IDLE_TICK_MS = 50;
/** Of a line of a program's output, only the end can be a framework's. */
const LONGEST_LINE = 64 * 1024;

/** Some bytes were written after the clock read `from`, and before it passed `to`. */
export interface Window {
  from: number;
  to: number;
}

export class Watch {
  private readonly followed: { framework: Framework; listener: Listener; tail: Tail; timeline: Timeline }[];
  private readonly growth = new Map<string, (Window & { size: number })[]>();
  /** What the program printed before these grew may still be in its pipe. */
  private unsettled: Window[] = [];
  private clockAtLastLook = 0;
  private timer?: NodeJS.Timeout;

  /** Of several frameworks, the first that runs a test counts. `logs` is the folder that the tool writes in. */
  constructor(
    listeners: { framework: Framework; listener: Listener }[],
    private readonly output: Output,
    private readonly logs: string,
  ) {
    this.followed = listeners.map(({ framework, listener }) => {
      const tail = listener.file ? new Tail(listener.file, Infinity) : new Tail(output.stdout, LONGEST_LINE);
      const timeline = new Timeline();
      listener.read("", timeline);
      return { framework, listener, tail, timeline };
    });
    this.tick();
  }

  get suite(): { framework: Framework; timeline: Timeline } | undefined {
    const { followed } = this;
    return followed.find(({ timeline }) => timeline.isSuite) ?? followed.find(({ timeline }) => timeline.isEmpty);
  }

  /** The tool's files that have had something written to them, which are known once the watch has ended. */
  get logFiles(): string[] {
    return [...this.growth.keys()].filter((file) => !this.outputFiles.includes(file));
  }

  get outputFiles(): string[] {
    return [this.output.stdout, this.output.stderr];
  }

  windowAt(file: string, offset: number): Window | undefined {
    return this.growth.get(file)?.find(({ size }) => offset < size);
  }

  end(): void {
    clearTimeout(this.timer);
    this.look();
  }

  private tick(): void {
    this.timer = setTimeout(
      () => {
        try {
          this.look();
        } catch {
          // A look that fails leaves the next one a wider window. The last one is not let off.
        }
        this.tick();
      },
      this.suite ? TICK_MS : IDLE_TICK_MS,
    ).unref();
  }

  private look(): void {
    for (const { listener, tail, timeline } of this.followed) {
      for (const line of tail.lines())
        listener.read(line.includes("\x1b") ? stripVTControlCharacters(line) : line, timeline);
    }
    const clock = this.suite?.timeline.clock;
    if (clock === undefined) return;
    // While the agent's own reader lags, the program's output waits in the pipe.
    if (!process.stdout.writableNeedDrain) for (const window of this.unsettled.splice(0)) window.to = clock;
    // With their types, the entries need no look each to find the folders.
    const logs = readdirSync(this.logs, { recursive: true, withFileTypes: true })
      .filter(({ name }) => /\.(log|jsonl)$/.test(name))
      .map(({ parentPath, name }) => `${parentPath}/${name}`);
    for (const file of [...this.outputFiles, ...logs]) {
      const size = sizeOf(file);
      if (size <= (this.growth.get(file)?.at(-1)?.size ?? 0)) continue;
      const window = { size, from: this.clockAtLastLook, to: Infinity };
      append(this.growth, file, window);
      this.unsettled.push(window);
    }
    this.clockAtLastLook = clock;
  }
}
