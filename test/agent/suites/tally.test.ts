import { expect, test } from "vitest";
import { Tally } from "@/agent/run/suites/tally";
import { clears, type Run, takes } from "@/core/evidence/run";
import { rulesOut } from "@/test/core/evidence/runs";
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

test("a target that takes a few tests of a large suite names those, and one of eight shards the rest", () => {
  const all = Array.from({ length: 50_000 }, (_, n) => `Fft.T${n}`);
  const [few, shard] = [100, all.length / 8].map((count) => {
    const tally = new Tally();
    for (const name of all.slice(0, count)) tally.record(name, "passed");
    const { leftOut, only } = tally.names(all);
    return [leftOut?.length, only?.length];
  });
  expect(few).toEqual([undefined, 100]);
  expect(shard).toEqual([43_750, undefined]);
});

test("such a target tells a deleted test from one that it has come to leave out", () => {
  const at = (taken: string, leftOut: string, elsewhere: number) => {
    const tally = new Tally();
    for (const name of taken) tally.record(`a.py::${name}`, "passed");
    const others = Array.from({ length: elsewhere }, (_, n) => `b.py::test_${n}`);
    const lists = tally.names([...others, ...[...leftOut].map((name) => `a.py::${name}`)]);
    return { suite: { framework: "pytest" as const, ...tally.counts(), ...lists } };
  };
  expect(rulesOut(at("xy", "z", 3000), at("x", "z", 3001), "a.py::y")).toEqual([true, true]);
  expect(rulesOut(at("xy", "z", 3000), at("x", "yz", 3000), "a.py::y")).toEqual([false, false]);
});
