/** Hears a test framework say that tests failed, which the tool does not under `--check-exit-code no` or behind a script. */
import type { Line } from "@/core/text/prefixes";
import type { Reader, Sink } from "../common/reader";

const SUMMARY = new RegExp(
  [
    // GoogleTest
    /^\[ {2}FAILED {2}\] \d+ tests?, listed below/,
    // pytest
    /^(?:=+ )?(?:\d+ \w+, ){0,9}[1-9]\d* (?:failed|errors?)(?:, \d+ [a-z ]{1,20}){0,9} in [\d.]+ ?s/,
    // Catch2 and doctest
    /^(?:\[doctest\] )?test cases: [\d |a-z]{1,100}\| +[1-9]\d* failed(?! as expected)/,
    // ctest
    /^\d+% tests passed, [1-9]\d* tests failed out of/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

export class FailedTestsReader implements Reader {
  constructor(private readonly sink: Sink) {}

  take({ text }: Line): boolean {
    if (SUMMARY.test(text)) this.sink.doubt("program-failed", `The log says that tests failed: ${text}`);
    return false;
  }

  end(): void {}
}
