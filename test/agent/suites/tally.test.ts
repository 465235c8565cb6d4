import { expect, test } from "vitest";
import { Tally } from "@/agent/run/suites/tally";
import { clears, type Run, takes } from "@/core/evidence/run";
import { MOST_NAMES, suiteSchema } from "@/core/schema/suite";

test("a suite that skips more tests than can be named closes only those that passed", () => {
  const tally = new Tally();
  for (let n = 0; n <= MOST_NAMES; n++) tally.record(`Fft.T${n}`, "skipped");
  tally.record("Fft.A", "passed");
  const suite = suiteSchema.parse({ framework: "googletest", ...tally.counts(), ...tally.names([]) });
  const run = { suite, complete: true } as Run;
  const tests = ["Fft.A", "Fft.T0", `Fft.T${MOST_NAMES}`];
  expect(tests.filter((name) => clears(run, [name]) && takes(run, name))).toEqual(["Fft.A"]);
});
