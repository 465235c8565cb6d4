/** Reads the counts that test frameworks end with. It takes no line. */
import type { FrameworkName } from "@/core/schema/suite";
import type { Counts } from "@/core/suites/roll";
import type { Line } from "@/core/text/prefixes";
import type { Reader, Sink } from "../common/reader";

/** No run's counts are doctest's or ctest's: the one has no names to go with them, and the other names every test. */
const SUMMARIES: [FrameworkName | undefined, RegExp][] = [
  ["googletest", /\[ {2}(?:PASSED |FAILED |SKIPPED) \] \d+ tests?[.,]/],
  [
    "pytest",
    /(?:=+ )?(?:\d+ [a-z ]{1,20}, ){0,9}[1-9]\d* (?:passed|failed|skipped|deselected|x\w{6}|errors?)(?:, \d+ [a-z ]{1,20}){0,9} in [\d.]+ ?s/,
  ],
  ["catch2", /test cases: [\d |a-z]{1,100}$|All tests passed \(\d+ assertions? in \d+ test cases?\)/],
  [undefined, /\[doctest\] test cases: [\d |a-z]{1,100}$|\d+% tests passed, \d+ tests failed out of/],
];
/** The group that matches is the framework's place in that list. */
const SUMMARY = new RegExp(`^(?:${SUMMARIES.map(([, { source }]) => `(${source})`).join("|")})`);
const COUNT = /(PASSED|FAILED|SKIPPED) +\] (\d+)|(\d+) (?:tests )?(failed as expected|test case|[a-z]+)/g;
const FATES: Record<string, keyof Counts | undefined> = {
  ...{ passed: "passed", xpassed: "passed", "test case": "passed", "failed as expected": "passed" },
  ...{ failed: "failed", error: "failed", errors: "failed" },
  ...{ skipped: "skipped", xfailed: "skipped", deselected: "deselected" },
};

export class SummaryReader implements Reader {
  constructor(private readonly sink: Sink) {}

  take({ text }: Line): boolean {
    const groups = SUMMARY.exec(text)?.slice(1);
    if (!groups) return false;
    const [framework] = SUMMARIES[groups.findIndex(Boolean)] ?? [];
    for (const [, tag, behind, before, word] of text.matchAll(COUNT)) {
      const [name, count] = [(tag ?? word ?? "").toLowerCase(), Number(behind ?? before)];
      const fate = Object.hasOwn(FATES, name) && FATES[name];
      if (fate && framework) this.sink.roll.count(framework, fate, count);
      if (fate === "failed" && count > 0) this.sink.testsFailed(text);
    }
    return false;
  }

  end(): void {}
}
