// GoogleTest flushes a line before and after each test, and before it sets up a fixture.
import { EVERY_TEST } from "@/core/schema/suite";
import { HEADER, OUTCOMES, readStep } from "@/core/suites/google-steps";
import type { Listener } from "./framework";
import { BETWEEN_TESTS, type Timeline } from "./timeline";

const FIXTURE = /\[-{10}\] \d+ tests? from (.+?)(?:, where TypeParam = .*)?(?<! ms total\))$/;
const OVER = /\[-{10}\] Global test environment tear-down|\[={10}\] \d+ tests? from \d+ test \w+ ran/;
/** Outside a test, that is of the set-up or the tear-down of a fixture or of the whole program. */
const REMARK = /^(?:.+:\d+|unknown file): (Failure|Skipped)$/;

export function follower(failsFast: boolean): Listener["read"] {
  let hasGivenUp = false;
  let [announced, isSkipping] = [0, false];

  function readBetweenTests(line: string, timeline: Timeline): void {
    const [count, fixture, remark] = [HEADER, FIXTURE, REMARK].map((pattern) => pattern.exec(line)?.[1]);
    const { interval } = timeline;
    if (count) {
      [announced, isSkipping] = [Number(count), false];
      timeline.announced += announced;
      timeline.isEmpty = announced === 0;
      timeline.interval = { startedAt: performance.now(), prepares: "" };
    } else if (fixture && interval) {
      timeline.interval = { startedAt: performance.now(), prepares: `${fixture}.` };
    } else if (remark === "Skipped") {
      isSkipping = true;
    } else if (remark && timeline.announced > 0) {
      timeline.announced++;
      timeline.finish(timeline.begin(BETWEEN_TESTS).test, "failed");
      timeline.interval = interval;
    } else if (OVER.test(line)) {
      timeline.interval = undefined;
      if (!isSkipping || interval?.prepares !== "") return;
      // The whole program's set-up has skipped. It then calls its tests passed, and runs none.
      timeline.announced -= announced;
      timeline.skippedTogether += announced;
      timeline.disabled.add(EVERY_TEST);
    }
  }

  return (line, timeline) => {
    if (timeline.running.size === 0) readBetweenTests(line, timeline);
    const { step = "", test } = readStep(line) ?? {};
    // Once it has given up, it calls the tests that it leaves out skipped.
    if (test === undefined || hasGivenUp) return;
    const outcome = OUTCOMES[step];
    const before = timeline.running.size;
    if (outcome) timeline.finish(test, outcome);
    else timeline.begin(test);
    if (announced > 0 && timeline.running.size < before) timeline.interval = { startedAt: performance.now() };
    hasGivenUp = failsFast && outcome === "failed";
  };
}
