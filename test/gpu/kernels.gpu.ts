// The programs with races inside kernels, on this machine's GPU. The script in kernels/ builds, runs and judges them.
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { toolchain } from "../native/harness/build";
import { scratchFolder } from "../native/harness/run";
import { describeWith, findProgram } from "../support/needs";

const { CUSAN_PACK, CUSAN_RESULTS, CUSAN_RACECHECK } = process.env;
const GROUPS = ["exact", "auto", "sample", "nvcc", "bare", "triton", ...(CUSAN_RACECHECK ? ["racecheck"] : [])];
const runsHere = Boolean(findProgram(["nvidia-smi"])) && !CUSAN_PACK && !CUSAN_RESULTS;

describeWith(["clang", "CUDA"], "races inside kernels (need an NVIDIA GPU)", () => {
  test.runIf(runsHere).each(GROUPS)("%s", { timeout: 3_600_000 }, async (group) => {
    await toolchain();
    const script = [join(import.meta.dirname, "kernels"), join(scratchFolder(), "results"), group];
    const { exitCode, all } = await execa("python3", script, { reject: false, all: true });
    console.log(all);
    expect(exitCode).toBe(0);
  });
});
