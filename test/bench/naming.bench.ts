// What it costs to follow and name a suite's tests. The tool is the stand-in: test/gpu/suites.js measures the real one.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gpuNode } from "../agent/support/node";

const ROUNDS = 9;
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

test("naming 1,000 tests adds at most 10% to their run", async () => {
  const node = gpuNode();
  node.sanitizer({ lagMs: 10 });
  const program = join(node.cwd, "tests");
  execFileSync("g++", [join(import.meta.dirname, "naming.cpp"), "-o", program, "-lgtest", "-pthread"]);
  const run = async (env: Record<string, string>) => {
    await node.raceboard(["run", "--project", "solver", "--", program], { env });
    return node.lastRun();
  };
  const [named, unnamed]: number[][] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const [seen, unseen] = [await run({}), await run({ UNNAMED: "1" })];
    expect(seen.sites.flatMap(({ tests }) => tests)).toEqual(["Kernels.T150", "Kernels.T450", "Kernels.T750"]);
    expect([seen.suite?.passed, unseen.suite]).toEqual([1000, undefined]);
    named.push(seen.durationMs!);
    unnamed.push(unseen.durationMs!);
  }
  const ratio = median(named) / median(unnamed);
  console.table([{ "named, ms": median(named), "unnamed, ms": median(unnamed), ratio: +ratio.toFixed(3) }]);
  expect(ratio).toBeLessThanOrEqual(1.1);
});
