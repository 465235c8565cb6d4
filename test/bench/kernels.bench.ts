// What the kernel detector costs, beside NVIDIA's tools. See docs/reference/kernels.md.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { describeWith } from "../support/needs";
import { buildBench, hasGpu, median, packBench, rounded } from "./gpu-bench";

const { CUSAN_PACK, CUSAN_RESULTS } = process.env;
const KERNELS = ["saxpy", "matmul", "stencil", "reduction"];
const WAYS = ["off", "sample", "exact", "memcheck", "racecheck"];

const build = () => buildBench("kernels.sh", ["kernels"], ["--cusan-kernels"]);

async function judge() {
  const output = CUSAN_RESULTS
    ? readFileSync(CUSAN_RESULTS, "utf8")
    : (await execa(join(await build(), "kernels.sh"))).stdout;
  const millisecondsOf = (way: string, kernel: string) => {
    const times = new RegExp(`^kernels ${way} ${kernel} ([\\d. ]+)$`, "m").exec(output);
    expect(times, `${kernel} under ${way}:\n${output}`).not.toBeNull();
    return median(times![1].split(" ").map(Number));
  };
  const rows = WAYS.map((way) => {
    const ratios = KERNELS.map((kernel) => millisecondsOf(way, kernel) / millisecondsOf("plain", kernel));
    const mean = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
    return {
      way,
      ...Object.fromEntries(KERNELS.map((kernel, i) => [kernel, rounded(ratios[i])])),
      mean: rounded(mean),
    };
  });
  console.table(Object.fromEntries(KERNELS.map((kernel) => [kernel, { "plain ms": millisecondsOf("plain", kernel) }])));
  console.table(rows);
  expect(rows[WAYS.indexOf("sample")].mean).toBeLessThanOrEqual(3);
  expect(rows[WAYS.indexOf("exact")].mean).toBeLessThanOrEqual(30);
}

describeWith(CUSAN_RESULTS ? [] : ["clang", "CUDA"], "the kernel detector", () => {
  if (CUSAN_PACK) {
    test(`is packed into ${CUSAN_PACK}`, async () => packBench(await build(), CUSAN_PACK));
    return;
  }
  test.runIf(hasGpu || CUSAN_RESULTS)(
    "slows kernels at most 3× to sample and 30× to be exact (needs a GPU, or CUSAN_PACK)",
    judge,
  );
});
