import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packageRoot } from "@/agent/shared/paths";
import { DISTINCT_BUGS, FORMATS, writeLog } from "./large-logs";
import { SHAPES } from "./real-logs";

const MEGABYTE = 1e6;
const scratch = mkdtempSync(join(tmpdir(), "raceboard-bench-"));
const [reader, log] = [join(scratch, "read-once.mjs"), join(scratch, "log")];
const measure = async (way: string) => JSON.parse((await execa(process.execPath, [reader, way, log])).stdout);
const round = (value: number) => Number(value.toFixed(2));

/** A shared machine's speed drifts, so the two take turns, and the quickest time of each counts. */
async function againstSplit(rounds: number) {
  const [splits, readings] = [[await measure("split")], []];
  for (let n = 0; n < rounds; n++) {
    readings.push(await measure("raceboard"));
    splits.push(await measure("split"));
  }
  const [split, seconds] = [splits, readings].map((each) => Math.min(...each.map((one) => one.seconds)));
  const megabytes = Math.max(...readings.map((one) => one.megabytes));
  return { ...readings[0], seconds, megabytes, split, ratio: seconds / split };
}

const rowOf = ({ seconds, split, ratio, megabytes }) => ({
  seconds: round(seconds),
  split: round(split),
  "× split": round(ratio),
  MB: Math.round(megabytes),
});

beforeAll(async () => {
  const entryPoints = [join(import.meta.dirname, "read-once.ts")];
  await build({
    entryPoints,
    outfile: reader,
    bundle: true,
    format: "esm",
    platform: "node",
    alias: { "@": packageRoot() },
  });
});
afterAll(() => rmSync(scratch, { recursive: true }));

test.each(["memcheck", "tsan"] as const)(
  "1 GB of %s text is read and grouped in 4 times a split into lines, linearly and in bounded memory",
  async (format) => {
    writeLog(log, FORMATS[format], 100 * MEGABYTE);
    const tenth = await measure("raceboard");
    const reportCount = writeLog(log, FORMATS[format], 1000 * MEGABYTE);
    const ours = await againstSplit(3);
    console.table({ [format]: { ...rowOf(ours), "× a tenth": round(ours.seconds / tenth.seconds) } });
    expect(ours).toMatchObject({ reportCount, bugs: DISTINCT_BUGS });
    expect(ours.ratio).toBeLessThanOrEqual(4);
    expect(ours.seconds / tenth.seconds).toBeLessThan(12);
    expect(ours.megabytes).toBeLessThan(250);
  },
);

test("300 MB of each shape that real logs have is read in 6 times a split, XML in 10, and in bounded memory", async () => {
  const rows = {};
  for (const [shape, format] of Object.entries(SHAPES)) {
    const written = writeLog(log, format, 300 * MEGABYTE);
    const ours = await againstSplit(2);
    rows[shape] = rowOf(ours);
    expect.soft(ours.reportCount, shape).toBeGreaterThanOrEqual(written);
    expect.soft(ours.ratio, shape).toBeLessThanOrEqual(shape.includes("XML") ? 10 : 6);
    expect.soft(ours.megabytes, shape).toBeLessThan(250);
  }
  console.table(rows);
});

/** A project of one test, whose checker puts the log where ctest asks for it. */
function writeCtestProject() {
  const checker = join(scratch, "compute-sanitizer");
  writeFileSync(checker, `#!/bin/sh\nwhile [ "$1" != --log-file ]; do shift; done\nln -f '${log}' "$2"\n`, {
    mode: 0o755,
  });
  writeFileSync(join(scratch, "CTestTestfile.cmake"), "add_test(solver /bin/true)\n");
  const settings = [`BuildDirectory: ${scratch}`, `MemoryCheckCommand: ${checker}`, "MemoryCheckType: CudaSanitizer"];
  writeFileSync(join(scratch, "DartConfiguration.tcl"), `${settings.join("\n")}\n`);
}

test("a compute-sanitizer log is read faster than ctest -T memcheck reads it", async () => {
  const reportCount = writeLog(log, FORMATS.memcheck, 20 * MEGABYTE);
  const megabytes = readFileSync(log).length / MEGABYTE;
  const ours = await measure("raceboard");
  writeCtestProject();
  const { stdout, durationMs } = await execa("ctest", ["-T", "memcheck"], { cwd: scratch });
  const rates = { ctest: round(megabytes / (durationMs / 1000)), raceboard: round(megabytes / ours.seconds) };
  console.table({ [`MB/s on ${Math.round(megabytes)} MB`]: rates });
  expect(stdout).toContain(`Invalid __global__ write - ${reportCount}`);
  expect(rates.raceboard).toBeGreaterThan(rates.ctest);
});
