/** Follows GoogleTest's own lines, which say which test is running. It takes none, and finds nothing. */
import { readStep } from "@/core/suites/google-steps";
import { copyOf } from "@/core/text/lines";
import type { Line } from "@/core/text/prefixes";
import type { Reader, Sink } from "../common/reader";

export class GoogleTestReader implements Reader {
  constructor(private readonly sink: Sink) {}

  take({ text, origin }: Line): boolean {
    const found = text.includes("[ ") && readStep(text);
    if (found) this.sink.setTest(origin, found.step === "RUN" ? copyOf(found.test) : undefined);
    return false;
  }

  end(): void {}
}
