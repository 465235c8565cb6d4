// Reads that observing does not see, in a program that was not rebuilt: of `__constant__` variables and textures.
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeWith } from "../support/needs";
import { buildWithNvcc } from "./harness/build";
import { detect } from "./harness/run";
import { observingEnv } from "./harness/stand-in";

async function run(kernel: string, target: string, VARIANT = "racy") {
  const program = await buildWithNvcc({
    source: join(import.meta.dirname, "unwatched.cu"),
    flags: ["-lcuda"],
    ranks: 0,
  });
  return detect([program, kernel, target], { ...(await observingEnv()), VARIANT });
}

describeWith(["g++", "CUDA"], "a kernel's constants and textures", () => {
  test.each([
    ["first", "weights", "variable weights"],
    ["any", "weights", "variable weights"],
    ["texture", "pixels", "argument 2"],
  ])("race where the kernel %s is sure to read the %s that are overwritten", async (kernel, target, words) => {
    const { sites, reasons } = await run(kernel, target);
    expect(reasons).toEqual([]);
    expect(sites.map(({ report }) => report.accesses[1].operation)).toEqual([expect.stringContaining(words)]);
    expect(await run(kernel, target, "fixed")).toMatchObject({ sites: [], reasons: [] });
  });

  test.each([
    ["any", "tail"],
    ["either", "weights"],
    ["maybe", "weights"],
    ["callee", "weights"],
  ])("make the run incomplete where the kernel %s may read the %s", async (kernel, target) => {
    expect(await run(kernel, target)).toMatchObject({
      sites: [],
      reasons: [{ message: expect.stringContaining("variable weights") }],
    });
  });

  test.each([
    ["first", "tail"],
    ["any", "spare"],
    ["callee", "spare"],
    ["texture", "others"],
    ["first", "pixels"],
  ])("are clean where the kernel %s cannot read the %s", async (kernel, target) => {
    expect(await run(kernel, target)).toMatchObject({ sites: [], reasons: [] });
  });
});
