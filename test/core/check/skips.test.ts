import { expect, test } from "vitest";
import { withoutSkipped } from "@/core/check/skips";

const failed = (code: string) => ({ complete: false, reasons: [{ code, message: "" }] });

/** A list of `a` and `b` that was interrupted before `b`, and then a retry that skips `b`. */
function isCleared({ first = {}, retry = {}, firstSkips = [], retrySkips = ["b"] }) {
  const run = (uploadId: number, target: string, more = {}) => ({
    ...{ id: uploadId, uploadId, target, tool: "memcheck", startedAt: uploadId * 10, durationMs: 1 },
    ...{ gpu: "H100", complete: true, reasons: [], findingCount: 0, shardIndex: 1, shardCount: 2, ...more },
  });
  const left = run(1, "b", { ...failed("interrupted"), gpu: null, ...first });
  const named = (targets: string[]) => targets.map((target) => ({ target, tool: "memcheck" }));
  const skips = new Map([firstSkips, retrySkips].map((targets, i) => [i + 1, named(targets)]));
  return !withoutSkipped([run(1, "a"), left, run(2, "a", retry)], skips).includes(left);
}

test.each([
  ["an interrupted run", {}],
  ["a run with no CUDA call", { first: failed("not-instrumented") }],
  ["a skip that was doubted on a broken node", { first: failed("program-failed"), firstSkips: ["b"] }],
])("a retry's skip clears %s", (_, story) => expect(isCleared(story)).toBe(true));

test.each([
  ["a failure", { first: failed("program-failed") }],
  ["a finding", { first: { findingCount: 1 } }],
  ["a target that the retry only leaves out", { retrySkips: [] }],
  ["another list's run", { retry: { target: "c" } }],
  ["another shard's run", { retry: { shardIndex: 2 } }],
  ["another GPU's run", { first: { gpu: "A100" } }],
  ["another tool's run", { first: { tool: "racecheck" } }],
  ["a run that came later", { retry: { startedAt: 0 } }],
  ["the commit's run from a changed checkout", { retry: { modified: true } }],
  ["anything if its own agent doubted it", { retry: { target: "b" }, retrySkips: ["a", "b"] }],
])("a skip does not clear %s", (_, story) => expect(isCleared(story)).toBe(false));
