import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { grantedGpus } from "@/agent/context/gpus";
import { readRank } from "@/agent/context/ranks";
import { GpuPool, shareOf } from "@/agent/run/fleet/gpu-pool";
import { divide, scheduledShard } from "@/agent/run/fleet/shard";
import { splitWords } from "@/agent/run/fleet/words";
import { shellQuote } from "@/core/base/shell";

const target = (name: string, more = {}) => ({ name, command: ["true"], cwd: "/", ...more });

describe("a shard's default", () => {
  const array = (id: number, min: number, max: number, count: number, step = 1) =>
    Object.fromEntries(
      Object.entries({ ID: id, MIN: min, MAX: max, COUNT: count, STEP: step }).map(([name, value]) => [
        `SLURM_ARRAY_TASK_${name}`,
        String(value),
      ]),
    );
  const shardIn = (env: object, count?: number) => {
    const shard = scheduledShard({ shardCount: count, shareList: true }, env as NodeJS.ProcessEnv);
    return shard && `${shard.index}/${shard.count}`;
  };

  test.each([
    ["an array from 0", array(0, 0, 3, 4), "1/4"],
    ["an array from 10, in steps of 5", array(20, 10, 25, 4, 5), "3/4"],
    ["one task submitted again, which takes it all", array(2, 2, 2, 1), "1/1"],
    ["GitLab's parallel", { CI_NODE_INDEX: "2", CI_NODE_TOTAL: "3", CI_JOB_NAME: "test 2/3" }, "2/3"],
    ["GitLab's matrix", { CI_NODE_INDEX: "2", CI_NODE_TOTAL: "3", CI_JOB_NAME: "test: [racecheck]" }, undefined],
    ["a batch script of several tasks", { SLURM_PROCID: "0", SLURM_NTASKS: "4" }, undefined],
    ["srun --pty", { SLURM_PROCID: "0", SLURM_STEP_NUM_TASKS: "4", SLURM_PTY_PORT: "1" }, undefined],
    ["srun in an array", { ...array(2, 1, 3, 3), SLURM_PROCID: "1", SLURM_STEP_NUM_TASKS: "2" }, "4/6"],
  ])("in %s", (_, env, expected) => expect(shardIn(env)).toBe(expected));

  test("is none in an array that is not said to share its list", () => {
    expect(scheduledShard({}, array(1, 0, 3, 4) as NodeJS.ProcessEnv)).toBeUndefined();
  });

  test("keeps a task's old part when the count is stated", () => expect(shardIn(array(3, 1, 3, 2), 8)).toBe("4/8"));

  test("is refused where some targets would have nobody to run them", () => {
    expect(() => shardIn(array(2, 1, 7, 4))).toThrow("not an even range");
    expect(() => shardIn({ JOB_COMPLETION_INDEX: "0" })).toThrow("RACEBOARD_SHARD_COUNT");
    expect(() => shardIn({ JOB_COMPLETION_INDEX: "4" }, 4)).toThrow("no shard 5/4");
    expect(() => shardIn({}, 4)).toThrow("needs an index");
  });
});

test("shards hold each target once, with those that it depends on, whatever the list's order", () => {
  const lists = fc.array(fc.option(fc.nat(30)), { maxLength: 30 });
  const property = fc.property(lists, fc.integer({ min: 1, max: 9 }), (links, count) => {
    const list = links.map((link, i) => target(`t${i}`, { after: link === null ? [] : [`t${link % links.length}`] }));
    const partsOf = (targets: typeof list) =>
      Array.from({ length: count }, (_, i) =>
        divide(targets, { index: i + 1, count })
          .map(({ name }) => name)
          .sort(),
      );
    const parts = partsOf(list);
    expect(parts.flat().sort()).toEqual(list.map(({ name }) => name).sort());
    expect(partsOf(list.toReversed())).toEqual(parts);
    links.forEach((link, i) => {
      if (link !== null) expect(parts.find((part) => part.includes(`t${i}`))).toContain(`t${link % links.length}`);
    });
  });
  fc.assert(property, { seed: 1 });
  const sizes = [1, 2, 3].map(
    (index) =>
      divide(
        [..."abcdefgh"].map((n) => target(n)),
        { index, count: 3 },
      ).length,
  );
  expect(sizes).toEqual([3, 3, 2]);
});

describe("the GPUs that a list may use", () => {
  const cards = [0, 1, 2, 3].map((i) => ({ id: `${i}`, uuid: `GPU-${i}${i}`, instances: [] }));
  const idsOf = (gpus?: { id: string }[]) => gpus?.map(({ id }) => id).join();

  test.each([
    [{}, "0,1,2,3"],
    [{ CUDA_VISIBLE_DEVICES: "" }, ""],
    [{ CUDA_VISIBLE_DEVICES: "NoDevFiles" }, ""],
    [{ CUDA_VISIBLE_DEVICES: "2,-1,1" }, "2"],
    [{ CUDA_VISIBLE_DEVICES: "3,7,1" }, "3"],
    [{ CUDA_VISIBLE_DEVICES: "GPU-1,MIG-hidden" }, "GPU-1,MIG-hidden"],
    [{ SLURM_JOB_GPUS: "1,3" }, "1,3"],
    [{ SLURM_JOB_GPUS: "4,5,6,7" }, "0,1,2,3"],
  ])("under %j are %j", (env, ids) => expect(idsOf(grantedGpus(cards, env as NodeJS.ProcessEnv))).toBe(ids));

  test("are shared out among a node's ranks, unless Slurm has done that", () => {
    const step = { SLURM_PROCID: "7", SLURM_STEP_NUM_TASKS: "8", SLURM_LOCALID: "1", SLURM_NODEID: "2" };
    const env = { ...step, SLURM_STEP_TASKS_PER_NODE: "3(x2),2" } as unknown as NodeJS.ProcessEnv;
    expect(idsOf(shareOf(cards, readRank(env), env))).toBe("1,3");
    expect(idsOf(shareOf(cards, readRank(env), { ...env, SLURM_GPUS_PER_TASK: "4" }))).toBe("0,1,2,3");
  });

  test("bind a target that names its own", () => {
    const pool = new GpuPool(cards.slice(2), {});
    const naming = (ids: string) => idsOf(pool.take(target("t", { env: { CUDA_VISIBLE_DEVICES: ids } })));
    expect([naming("3"), naming("3"), naming("0")]).toEqual(["3", undefined, "2"]);
  });
});

describe("a line of a list", () => {
  test("is split as sh splits it", () => {
    const line = String.raw`a\ b "c \"d\" \e" '' e'f $g'"h" x#y # comment`;
    const printed = execFileSync("sh", ["-c", `printf '%s\\n' ${line}`], { encoding: "utf8" });
    expect(splitWords(line)).toEqual(printed.split("\n").slice(0, -1));
    const roundTrip = fc.property(
      fc.array(fc.string()),
      (words) => void expect(splitWords(shellQuote(words))).toEqual(words),
    );
    fc.assert(roundTrip, { seed: 1 });
  });

  test("may go on after a backslash, inside quotes, indented or with a flag, and have comments around it", () => {
    expect(splitWords("# what\na \\\n  b 'c\nd' # why\n\n")).toEqual(["a", "b", "c\nd"]);
    expect(splitWords("a\n  b\n--c \\\nd")).toEqual(["a", "b", "--c", "d"]);
  });

  test("may have its variables on lines of their own", () => {
    expect(splitWords("A=1\nB=2\n./solver\n")).toEqual(["A=1", "B=2", "./solver"]);
  });

  test.each([
    ["a | b", '"|"'],
    ['a "$HOME"', '"$"'],
    ["a *.bin", '"*"'],
    ["a 'b", "not closed"],
    ["a\nb", "second command"],
    ["A=1 a\nb", "second command"],
    ["a # first\nb", "second command"],
  ])("such as %s is refused", (line, message) => expect(() => splitWords(line)).toThrow(message));
});
