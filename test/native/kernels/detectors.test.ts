import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { describeWith } from "../../support/needs";
import { buildPlain } from "../harness/build";

describeWith(["clang", "CUDA"], "the kernel detector's device code, on the CPU", () => {
  let program: string;
  beforeAll(async () => {
    const sources = ["main", "properties", "stories", "tables"].map((name) => join(import.meta.dirname, `${name}.cpp`));
    program = await buildPlain("detectors_test", sources, ["-O1"]);
  });

  test.each([
    ["with barriers, exact mode finds every racy word of random launches, and no pair that is ordered", "barriers"],
    ["it does so with scoped releases and acquires, all kinds of barrier and asynchronous copies", "releases"],
    ["watchpoints find most of them, and no pair that is ordered", "sample"],
    ["a race says what its hand-over lacks", "causes"],
    ["a relaxed arrival and a relaxed wait each need a fence, and a restricted one proves nothing", "relaxed"],
    ["tiles of several warps that share a barrier's word do not order each other", "tiles"],
    ["a volatile write races with an atomic one, unless it is a flag", "volatile"],
    ["a fault on one side of a lock is found whichever side takes it first", "locks"],
    ["the last of 20,000 blocks finds the one that has not fenced", "chains"],
    ["a search finds the one chain among five hundred threads, or that there is none", "crowds"],
    ["a launch that outgrows the log says so, and reports no race", "full-log"],
    ["what a dependent launch does before its wait races with the primary", "dependent"],
    ["and with the launch before that, if the primary triggered it before its own wait", "two-ahead"],
    ["arrays never share cells, and a launch that outgrows the shadow says so", "pages"],
    ["a launch keeps its pages while later ones run beside it", "overlap"],
    ["only reads that lie clear of their launch's writes leave no record", "unwritten"],
    ["a block keeps its shared memory's cells while it runs", "berths"],
    ["the blocks of a launch share a number that no other run of its graph has", "launches"],
    ["auto gives the shadow to all blocks of the first launches of each shape", "quotas"],
    ["no record is left when launch numbers come round again", "sweep"],
    ["a change to watched memory is of unknown origin unless the thread made it", "origin"],
    ["a million threads send one message, and those that do not fit are counted", "messages"],
  ])("%s", async (_, property) => {
    expect(await execa(program, [property], { reject: false })).toMatchObject({ exitCode: 0, stdout: "" });
  });
});
