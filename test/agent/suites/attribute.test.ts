import { expect, test } from "vitest";
import { Attribution } from "@/agent/run/suites/attribute";
import type { Occurrence } from "@/agent/run/suites/occurrences";
import { Timeline } from "@/agent/run/suites/timeline";

test("a test that crashes in a trial does not hide the one that is looked for", async () => {
  const timeline = new Timeline();
  for (const name of ["A", "B", "faults", "crashes"]) timeline.finish(timeline.begin(name).test, "passed");
  // In shuffled order, the crash comes first.
  const trial = async (tests: string[]) => {
    const isCutShort = tests.includes("crashes");
    return { keys: new Set(tests.includes("faults") && !isCutShort ? ["key"] : []), isCutShort };
  };
  const occurrence = { key: "key", bodies: [], from: 0, to: Infinity } as unknown as Occurrence;
  expect([...(await new Attribution(timeline, trial).testsOfAll([occurrence])).values()]).toEqual([["faults"]]);
});
