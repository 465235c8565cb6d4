import { expect, test } from "vitest";
import { listChecks, standingRuns } from "@/core/evidence/commit";
import type { Run } from "@/core/evidence/run";
import { runOf } from "./runs";

const tries = (...runs: Partial<Run>[]) => runs.map((run, id) => runOf(id, run));
const shard = (shardIndex: number, more: Partial<Run> = {}) => ({ shardIndex, shardCount: 2, ...more });
const rank = (rankIndex: number) => ({ rankIndex, rankCount: 2 });
const log = (logName: string, uploadId: number) => ({ logName, uploadId });

test.each<[string, Partial<Run>[], number[]]>([
  ["a re-run replaces its try", [{}, {}], [1]],
  ["a first try that is uploaded late does not", [{ startedAt: 9 }, {}], [0]],
  ["a try that found no GPU is replaced by one that did", [{ gpu: null, complete: false }, {}], [1]],
  [
    "other tools, GPUs and toolkits add up",
    [{}, { tool: "racecheck" }, { gpu: "A100" }, { toolkit: "12.4" }],
    [0, 1, 2, 3],
  ],
  ["shards of one target add up", [shard(1), shard(2), shard(1)], [1, 2]],
  ["the logs of one upload add up", [{}, { uploadId: 0 }], [0, 1]],
  ["ranks that ran at the same time add up", [{ durationMs: 5 }, { durationMs: 5 }], [0, 1]],
  ["and so do ranks whose clocks differ", [rank(0), rank(1), rank(0)], [1, 2]],
  ["a launch of another size is no retry", [rank(0), rank(1), {}], [0, 1, 2]],
  ["ranks' logs that are imported apart add up", [log("rank0.log", 0), log("rank1.log", 1)], [0, 1]],
  ["a log of another kind of name is a retry", [log("cut.log", 0), log("whole.log", 1)], [1]],
  [
    "all ranks' logs are one, whatever their numbers",
    [log("7.log", 0), log("8.log", 0), log("5.log", 1), log("6.log", 1)],
    [2, 3],
  ],
  ["runs with other checks add up", [{ settings: { "leak-check": "full" } }, {}], [0, 1]],
  ["a filtered run hides nothing", [{}, { filtered: true }], [0, 1]],
  ["a run with uncommitted changes hides nothing", [{ complete: false }, { modified: true }], [0, 1]],
  ["a log that names no tool hides nothing", [{}, { tool: null }], [0, 1]],
])("%s", (_, runs, standing) => {
  expect(standingRuns(tries(...runs)).runs.map(({ id }) => id)).toEqual(standing);
});

test("each tool needs all its shards, and a log that names no tool stands for any", () => {
  const missing = (...runs: Partial<Run>[]) => standingRuns(tries(...runs)).missing;
  expect(missing(shard(1), shard(2), shard(1, { tool: "racecheck" }))).toEqual([
    { tool: "racecheck", count: 2, indexes: [2] },
  ]);
  expect(missing(shard(1), shard(2, { tool: null }))).toEqual([]);
  expect(missing(shard(2, { tool: null }))).toEqual([{ tool: null, count: 2, indexes: [1] }]);
});

test.each<[string, Partial<Run>, Partial<Run>, lacking: string[]]>([
  ["the same check", {}, {}, []],
  ["another tool", { tool: "racecheck" }, {}, ["required"]],
  ["another GPU", { gpu: "A100" }, {}, ["usual"]],
  ["no leak check", {}, { settings: { "leak-check": "full" } }, ["usual"]],
  ["a filter of its own", { narrowing: { K: "a" }, filtered: true }, {}, ["required"]],
  [
    "the default branch's filter",
    { narrowing: { K: "a" }, filtered: true },
    { narrowing: { K: "a" }, filtered: true },
    [],
  ],
  ["uncommitted changes", { modified: true }, {}, ["required"]],
])("a commit that ran with %s", (_, own, usual, lacking) => {
  const checks = listChecks(tries(own), tries(usual), [{ target: "solver", tool: "memcheck", gpu: null }]);
  expect(checks.lacking.map(({ required }) => (required ? "required" : "usual"))).toEqual(lacking);
});
