// What the kernel detector costs, beside NVIDIA's tools. See docs/reference/kernels.md.
import { copyFileSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { findBuildTools } from "@/agent/run/cusan/build-tools";
import { provideLibrary } from "@/agent/run/cusan/libraries";
import { describeWith } from "../support/needs";
import { buildBench, hasGpu, median, packBench, rounded } from "./gpu-bench";

const { CUSAN_PACK, CUSAN_RESULTS, CUSAN_ARCH = "sm_90" } = process.env;
const KERNELS = ["saxpy", "matmul", "stencil", "reduction"];
const SOLVERS = ["solver-1024", "solver-2048"];
/** For the geometric mean of a rebuilt way. No single kernel may cost more than twice that. */
const BOUNDS = { off: 1.5, sample: 3, exact: 12 };

async function build() {
  const folder = await buildBench("kernels.sh", ["kernels"], ["--cusan-kernels"]);
  const tools = await findBuildTools({ command: [], environment: process.env });
  const source = join(import.meta.dirname, "kernels.cu");
  await execa(tools.nvcc!, [`-arch=${CUSAN_ARCH}`, "-O2", "-lineinfo", source, "-o", join(folder, "kernels-nvcc")]);
  for (const library of [await provideLibrary("runtime", tools), await provideLibrary("observer", tools)]) {
    if (typeof library !== "string") throw new Error(`${library.cause}. ${library.fix}`);
    copyFileSync(library, join(folder, basename(library)));
  }
  copyFileSync(join(tools.sanitizer!, "libsanitizer-public.so"), join(folder, "libsanitizer-public.so"));
  return folder;
}

async function judge() {
  const output = CUSAN_RESULTS
    ? readFileSync(CUSAN_RESULTS, "utf8")
    : (await execa(join(await build(), "kernels.sh"))).stdout;
  expect(output).not.toMatch(/^kernels \w+ failed: /m);
  /** Of a way that ran several times, the quickest. */
  const millisecondsOf = (way: string, kernel: string) => {
    const runs = [...output.matchAll(new RegExp(`^kernels ${way} ${kernel} ([\\d. ]+)$`, "gm"))];
    expect(runs, `${kernel} under ${way}:\n${output}`).not.toEqual([]);
    return Math.min(...runs.map(([, times]) => median(times.split(" ").map(Number))));
  };
  const slowdownOf = (way: string, base: string, kernels = KERNELS): Record<string, number> => {
    const ratios = kernels.map((kernel) => millisecondsOf(way, kernel) / millisecondsOf(base, kernel));
    const mean = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
    return { ...Object.fromEntries(kernels.map((kernel, i) => [kernel, rounded(ratios[i])])), mean: rounded(mean) };
  };
  // Each way is held against the plain build by its own compiler.
  const rows = Object.fromEntries([
    ...Object.keys(BOUNDS).map((way) => [way, slowdownOf(way, "plain")] as const),
    ...["unmodified", "memcheck", "racecheck"].map((way) => [way, slowdownOf(way, "nvcc")] as const),
  ]);
  const auto = slowdownOf("auto", "solve", SOLVERS);
  const timesOf = (way: string, kernels: string[]) => kernels.map((it) => [it, millisecondsOf(way, it)] as const);
  console.table({ ms: Object.fromEntries([...timesOf("plain", KERNELS), ...timesOf("solve", SOLVERS)]) });
  console.table(rows);
  console.table({ auto });
  for (const column of [...KERNELS, "mean"]) {
    for (const [way, bound] of Object.entries(BOUNDS)) {
      expect.soft(rows[way][column], `${way}, ${column}`).toBeLessThanOrEqual(column === "mean" ? bound : 2 * bound);
    }
    expect.soft(rows.unmodified[column], `unmodified, ${column}`).toBeLessThan(rows.memcheck[column]);
  }
  for (const solver of SOLVERS) expect.soft(auto[solver], `auto, ${solver}`).toBeLessThanOrEqual(2);
}

describeWith(CUSAN_RESULTS ? [] : ["clang", "CUDA"], "the kernel detector", () => {
  if (CUSAN_PACK) {
    test(`is packed into ${CUSAN_PACK}`, async () => packBench(await build(), CUSAN_PACK));
    return;
  }
  test.runIf(hasGpu || CUSAN_RESULTS)(
    "costs at most 12× when exact, 2× on a solver, and less than memcheck with no rebuild (needs a GPU, or CUSAN_PACK)",
    judge,
  );
});
