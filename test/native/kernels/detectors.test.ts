import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { describeWith } from "../../support/needs";
import { buildPlain } from "../harness/build";

describeWith(["clang", "CUDA"], "the kernel detector's device code, on the CPU", () => {
  let program: string;
  beforeAll(async () => {
    program = await buildPlain("detectors_test", [join(import.meta.dirname, "detectors_test.cpp")], ["-O1"]);
  });

  test.each([
    ["exact mode finds every racy address of random launches, and no pair that is ordered", "exact"],
    ["watchpoints find most of them, and no pair that is ordered", "sample"],
    ["a hand-over is left to watchpoints only with a wide enough fence and a look at a flag", "fences"],
    ["watchpoints run wherever a pair is left to them", "fallback"],
    ["a block that loses a shared cell while it runs says so", "eviction"],
    ["a change to watched memory is of unknown origin unless the thread made it", "origin"],
    ["addresses that share a cell have different tags", "keys"],
    ["the blocks of a launch share a number that no other run of its graph has", "launches"],
    ["no record is left when launch numbers come round again", "sweep"],
    ["a million threads send one message, and those that do not fit are counted", "messages"],
  ])("%s", async (_, property) => {
    expect(await execa(program, [property], { reject: false })).toMatchObject({ exitCode: 0, stdout: "" });
  });
});
