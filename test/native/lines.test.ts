import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { describeWith } from "../support/needs";
import { buildPlain } from "./harness/build";
import { toolkit } from "./harness/cache";
import { scratchFolder } from "./harness/run";

const SOURCE = `extern "C" __global__ void first(int* out) {
  out[threadIdx.x] = 1;
}
extern "C" __global__ void second(int* out, const int* in) {
  const int value = in[threadIdx.x];
  out[value] = value;
}
`;

describeWith(["clang", "CUDA"], "the lines of a cubin", () => {
  test("are each kernel's own, and there are none without -lineinfo", async () => {
    const sources = ["lines_test.cpp", "../../native/runtime/observer/lines.cpp"];
    const program = await buildPlain(
      "lines_test",
      sources.map((path) => join(import.meta.dirname, path)),
      ["-D_GLIBCXX_ASSERTIONS"],
    );
    const { nvcc } = await toolkit();
    const source = join(scratchFolder(), "two.cu");
    writeFileSync(source, SOURCE);
    const linesOf = async (kernel: string, flags: string[]) => {
      await execa(nvcc, ["-arch=sm_90", "--cubin", ...flags, source, "-o", `${source}bin`]);
      return (await execa(program, [`${source}bin`, kernel], { lines: true })).stdout.sort();
    };
    expect(await linesOf("first", ["-lineinfo"])).toEqual([1, 2, 3].map((line) => `${source}:${line}`));
    expect(await linesOf("second", ["-lineinfo"])).toEqual([4, 5, 6, 7].map((line) => `${source}:${line}`));
    expect(await linesOf("second", [])).toEqual([]);
  });
});
