/** Follows GoogleTest's and ctest's own lines, which say which test is running and how it ended. It takes none. */
import { HEADER, OUTCOMES, readStep } from "@/core/suites/google-steps";
import { copyOf } from "@/core/text/lines";
import type { Line } from "@/core/text/prefixes";
import type { Reader, Sink } from "../common/reader";

const CUE = /\[[ =]|Note: |YOU HAVE | Test +#|^Test project /;
/** `gtest_discover_tests` gives each the name that GoogleTest has for it. */
const OF_CTEST = /^ *\d+\/\d+ Test +#\d+: (.{1,1000}?) \.*(?: +(Passed)|\*\*\*(Skipped|Not Run)?)/;
const ONE_NAME = /Note: Google Test filter = ([^*?:]{1,1000})$/;
const HEAD_OF_LIST = /^\d+ tests?\b/;

export class GoogleTestReader implements Reader {
  private isUnderCtest = false;

  constructor(private readonly sink: Sink) {}

  take({ text, origin }: Line): boolean {
    if (!CUE.test(text)) return false;
    const { sink } = this;
    const { roll } = sink;
    const { step, test } = readStep(text) ?? {};
    if (step === undefined || test === undefined) {
      this.readOther(text);
    } else if (step === "RUN") {
      sink.setTest(origin, copyOf(test));
      if (roll.awaited) roll.awaited--;
    } else {
      sink.setTest(origin, undefined);
      if (!HEAD_OF_LIST.test(test)) roll.record("googletest", copyOf(test), OUTCOMES[step] ?? "failed");
    }
    return false;
  }

  private readOther(text: string): void {
    const { roll } = this.sink;
    this.isUnderCtest ||= text.startsWith("Test project ");
    // ctest starts a program once for each test, and so leaves out none. The one counts as skipped until it has run.
    const chosen = this.isUnderCtest && ONE_NAME.exec(text)?.[1];
    if (chosen) roll.record("googletest", copyOf(chosen), "skipped");
    else roll.omissions.read(text);
    const announced = HEADER.exec(text)?.[1];
    if (announced) roll.awaited = (roll.awaited ?? 0) + Number(announced);
    const [, test, passed, skipped] = OF_CTEST.exec(text) ?? [];
    if (test) roll.record("ctest", copyOf(test), passed ? "passed" : skipped ? "skipped" : "failed");
  }

  end(): void {}
}
