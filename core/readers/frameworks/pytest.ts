/** Follows `pytest -v`, which names a test as it starts and adds its outcome to that line. It takes no line. */
import type { Outcome } from "@/core/schema/suite";
import { copyOf } from "@/core/text/lines";
import type { Line } from "@/core/text/prefixes";
import type { Reader, Sink } from "../common/reader";

const START = /^([\p{L}\w./-]{1,300}\.py::[\p{L}\w:]{1,300}(?:\[.{0,300}?\])?)(?: |$)/u;
const OUTCOME = /(?:^| )(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: +[[(]| *$)/;
const WORKERS = /^(?:\[gw\d+\] |gw\d+ [[I]|\d+ workers? \[)/;
/** It follows the worker's tag. */
const OF_A_WORKER = /^(?:\[[^\]]{1,20}\] )?([A-Z]+) (.*)/;
const OUTCOMES: Record<string, Outcome> = { PASSED: "passed", XPASS: "passed", FAILED: "failed", ERROR: "failed" };

export class PytestReader implements Reader {
  private isRunning = false;

  constructor(private readonly sink: Sink) {}

  take({ text, origin }: Line): boolean {
    const { roll } = this.sink;
    // With xdist several tests run at once, and the order of lines tells nothing.
    roll.hasWorkers ||= text.includes("w") && WORKERS.test(text);
    // A line of the tool's may follow the name. A name alone on its line is in the summary of warnings.
    const test = !roll.hasWorkers && text.includes(".py::") && text.includes(" ") && START.exec(text)?.[1];
    if (test) this.sink.setTest(origin, copyOf(test));
    this.isRunning ||= Boolean(test);
    const outcome = this.isRunning ? OUTCOME.exec(text)?.[1] : undefined;
    if (origin.includes("[gw")) {
      const [, word, rest = ""] = OF_A_WORKER.exec(text) ?? [];
      this.record(START.exec(rest)?.[1], word);
    } else if (outcome && !roll.hasWorkers) {
      this.record(this.sink.testOf(origin), outcome);
    }
    if (this.isRunning && (roll.hasWorkers || outcome)) {
      this.isRunning = false;
      this.sink.setTest(origin, undefined);
    }
    return false;
  }

  private record(test: string | undefined, word = ""): void {
    if (test !== undefined) this.sink.roll.record("pytest", copyOf(test), OUTCOMES[word] ?? "skipped");
  }

  end(): void {}
}
