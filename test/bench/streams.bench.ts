// What the stream detector costs: on this machine's GPU, or by way of an archive, on another's. See CONTRIBUTING.md.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { groupBy } from "@/core/base/group";
import { scratchFolder } from "../native/harness/run";
import { standInEnv } from "../native/harness/stand-in";
import { describeWith } from "../support/needs";
import { buildBench, hasGpu, median, packBench, rounded } from "./gpu-bench";

const { CUSAN_PACK, CUSAN_RESULTS } = process.env;

/**
 * The most that each row may take, as a multiple of the plain program's time. Where there is no target, it is about a
 * third over the worst that was measured on an H200.
 */
const BOUNDS = {
  training: { first: 1.6, steady: 2, changing: 6 },
  preloaded: { pageable: 1.5, pinned: 1.5, snapshots: 1.5 },
  rebuilt: { pageable: 1.5, pinned: 2, snapshots: 2 },
  mirrored: { 512: 140, 2048: 1100, 8192: 2800 } as Record<string, number>,
  launch: 3,
};

const build = (programs: string[]) => buildBench("streams.sh", programs);

const read = (results: string) =>
  readFileSync(statSync(results).isDirectory() ? join(results, "bench.txt") : results, "utf8");

async function runRebuilt(program: string) {
  const env = hasGpu ? {} : await standInEnv();
  return (await execa(join(await build([program]), "streams.sh"), [program], { env })).stdout;
}

let unmodified: string | undefined;

async function runUnmodified() {
  if (unmodified !== undefined) return unmodified;
  const results = scratchFolder();
  await execa(join(import.meta.dirname, "../gpu/unmodified.sh"), [results, "bench"]);
  return (unmodified = read(results));
}

/** The words of each of a program's measurements, after its name. */
async function measure(program: string, run: (program: string) => Promise<string>) {
  const output = CUSAN_RESULTS ? read(CUSAN_RESULTS) : await run(program);
  const lines = output.split("\n").map((line) => line.split(" "));
  return lines.filter((words) => words[0] === program && Number(words.at(-1)) >= 0).map((words) => words.slice(1));
}

/** What `column` has for the runs that were made in one way. */
const timesOf = (runs: string[][], way: string, column: number) =>
  runs.filter(([name]) => name === way).map((words) => Number(words[column]));
const timeOf = (runs: string[][], way: string, column: number) => median(timesOf(runs, way, column));

function expectWithinBounds(rows: { ratio: number; bound: number }[], count: number) {
  console.table(rows);
  expect(rows).toHaveLength(count);
  expect(rows.filter(({ ratio, bound }) => !(ratio <= bound))).toEqual([]);
}

async function judgeTraining() {
  const runs = await measure("training", runUnmodified);
  const rows = Object.entries(BOUNDS.training).map(([step, bound]) => {
    const own = runs.filter(([, name]) => name === step);
    const plain = timeOf(own, "plain", 2);
    const [ratio, torch, memcheck] = ["preloaded", "torch-sanitizer", "memcheck"].map((way) =>
      rounded(timeOf(own, way, 2) / plain),
    );
    return { step, "plain ms": plain, ratio, bound, TORCH_CUDA_SANITIZER: torch, memcheck };
  });
  expectWithinBounds(rows, 3);
}

/** Each problem's row, for the way `checked` beside the way `plain`. */
function jacobiRows(all: string[][], plain: string, checked: string, bounds: Record<string, number>) {
  const sized = all.filter(([, , size]) => Number(size) > 0);
  return [...groupBy(sized, ([, memory, size]) => `${memory} ${size}²`)].map(([problem, runs]) => {
    const residuals = runs.filter(([way]) => way === plain || way === checked).map((words) => Number(words[4]));
    expect(Math.max(...residuals) / Math.min(...residuals), problem).toBeCloseTo(1, 4);
    // A shared host's cores run at half speed for seconds at a time, so the ways take turns and the quickest counts.
    const quickest = (way: string) => Math.min(...timesOf(runs, way, 3));
    const ratioOf = (way: string) => rounded(quickest(way) / quickest(plain));
    const rowOf = (way: string) => ({
      problem,
      "plain µs": quickest(plain),
      ratio: ratioOf(way),
      bound: bounds[runs[0][1]],
      "of medians": rounded(timeOf(runs, way, 3) / timeOf(runs, plain, 3)),
    });
    return { row: rowOf(checked), rowOf, ratioOf, size: runs[0][2] };
  });
}

async function judgeUnmodifiedJacobi() {
  const rows = jacobiRows(await measure("jacobi", runUnmodified), "nvcc", "preloaded", BOUNDS.preloaded);
  expectWithinBounds(
    rows.map(({ row, ratioOf }) => ({ ...row, memcheck: ratioOf("memcheck") })),
    9,
  );
}

async function judgeRebuiltJacobi() {
  const rows = jacobiRows(await measure("jacobi", runRebuilt), "plain", "cusan", BOUNDS.rebuilt);
  const mirrored = rows
    .filter(({ row }) => row.problem.startsWith("pageable"))
    .map(({ row, rowOf, size }) => ({
      ...rowOf("mirror"),
      problem: `${row.problem}, mirrored`,
      bound: BOUNDS.mirrored[size],
    }));
  expectWithinBounds([...rows.map(({ row }) => row), ...mirrored], 12);
}

async function judgeLaunches(plain: string, checked: string, run: (program: string) => Promise<string>) {
  const lines = (await measure("launches", run)).filter(([way]) => way === plain || way === checked);
  const rows = [...groupBy(lines, ([way, memory]) => `${way} ${memory}`)].map(([name, tenths]) => {
    const [times, peaks] = [2, 3].map((column) => tenths.slice(0, 10).map((words) => Number(words[column])));
    const [early, late] = [times.slice(1, 4), times.slice(-3)].map(median);
    const [half, end] = [peaks[4], peaks[9]].map((kibibytes) => Math.round(kibibytes / 1024));
    const ratio = rounded(late / timeOf(lines, plain, 2));
    return { name, "late µs": late, ratio, growth: rounded(late / early), "half MiB": half, "end MiB": end };
  });
  console.table(rows);
  expect(rows).toHaveLength(4);
  for (const row of rows) {
    expect(row.growth, row.name).toBeLessThan(1.5);
    // Half a million launches that each kept 32 bytes would take 16 MiB.
    expect(row["end MiB"] - row["half MiB"], row.name).toBeLessThan(16);
    // On the stand-in a plain launch costs nothing.
    if (hasGpu || CUSAN_RESULTS) expect(row.ratio, row.name).toBeLessThanOrEqual(BOUNDS.launch);
  }
}

describeWith(CUSAN_RESULTS ? [] : ["clang", "CUDA"], "the stream detector", () => {
  if (CUSAN_PACK) {
    test(`is packed into ${CUSAN_PACK}`, async () => packBench(await build(["jacobi", "launches"]), CUSAN_PACK));
    return;
  }
  const onGpu = test.runIf(hasGpu || CUSAN_RESULTS);
  onGpu("unmodified, keeps a two-stream training step within its bounds (needs a GPU)", judgeTraining);
  onGpu("unmodified, keeps a Jacobi solver within its bounds (needs a GPU)", judgeUnmodifiedJacobi);
  onGpu("unmodified, takes flat time and memory through a million launches (needs a GPU)", () =>
    judgeLaunches("nvcc", "preloaded", runUnmodified),
  );
  onGpu("rebuilt, keeps a Jacobi solver within its bounds (needs a GPU, or CUSAN_PACK)", judgeRebuiltJacobi);
  test("rebuilt, takes flat time and memory through a million launches", () =>
    judgeLaunches("plain", "cusan", runRebuilt));
});
