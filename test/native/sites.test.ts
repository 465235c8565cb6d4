import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { describeWith } from "../support/needs";
import { buildPlain } from "./harness/build";

describeWith(["clang", "CUDA"], "what is learnt from watching launches", () => {
  let program: string;
  beforeAll(async () => {
    const kernels = "../../native/runtime/kernels";
    const sources = ["sites_test.cpp", `${kernels}/site.cpp`, `${kernels}/pattern.cpp`];
    program = await buildPlain(
      "sites_test",
      sources.map((path) => join(import.meta.dirname, path)),
      ["-O1", "-D_GLIBCXX_ASSERTIONS"],
    );
  });

  test.each([
    ["follows pointers to new tensors, past seeds and stale pointers, after a few looks", "elementwise"],
    ["keeps launches with different offsets apart", "offsets"],
    ["takes the distance between two pointers for a size", "ends"],
    ["does not leave out a step number that picks a buffer from a ring", "ring"],
    ["bounds a gather by its tensor, and watches it each time once other work is near", "gather"],
    ["never bounds a gather by a whole pool", "pool"],
    ["watches every launch whose pointers come from memory", "table"],
    ["watches every launch that strays from its arguments in an arena", "arena"],
    ["finds the first byte that two scattered regions share", "scattered"],
  ])("%s", async (_, property) => {
    expect(await execa(program, [property], { reject: false })).toMatchObject({ exitCode: 0, stdout: "" });
  });
});
