/** Follows GoogleTest's own lines, which say which test is running. It takes none, and finds nothing. */
import { copyOf } from "@/core/text/lines";
import type { Line } from "@/core/text/prefixes";
import type { Reader, Sink } from "../common/reader";

const STEP = /\[ {1,7}(RUN|OK|FAILED|SKIPPED) {1,6}\] ([^\s,=]{1,500})/;

export class GoogleTestReader implements Reader {
  constructor(private readonly sink: Sink) {}

  take({ text, origin }: Line): boolean {
    const step = text.includes("[ ") && STEP.exec(text);
    if (step) this.sink.setTest(origin, step[1] === "RUN" ? copyOf(step[2] ?? "") : undefined);
    return false;
  }

  end(): void {}
}
