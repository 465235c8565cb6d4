import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { cusanRunner } from "@/agent/run/runners/cusan";
import type { Detection } from "@/agent/run/runners/runner";
import { chooseTools } from "@/agent/run/runners/tools";
import { groupSites } from "@/core/identity/bugs";
import { describeKernelChecks } from "@/core/runs/kernel-counts";
import { describeWith } from "../../support/needs";
import { buildProgram } from "../harness/build";
import { standInEnv } from "../harness/stand-in";
import { readProgram } from "../harness/labels";
import { collectRecords, detect, scratchFolder } from "../harness/run";

const EXITED = { code: 0, signal: null };
const codesOf = ({ reasons }: Detection) => reasons.map(({ code }) => code);

function writeRecords(folder: string, counters: object, reports: object[] = []) {
  const records = [
    { type: "start", version: 1, origin: "pid 1", program: "app" },
    ...reports.map((report) => ({ type: "report", report })),
    { type: "end", crashed: false, counters },
  ];
  writeFileSync(join(folder, "1.jsonl"), records.map((record) => JSON.stringify(record)).join("\n"));
  return folder;
}

test("a run whose kernels dropped records is not complete, and says how many", async () => {
  const { reasons } = await collectRecords(writeRecords(scratchFolder(), { droppedKernelRecords: 7 }), EXITED);
  expect(reasons).toEqual([{ code: "reports-missing", message: expect.stringContaining("7 records") }]);
});

test("a race on one line is one finding, whether lanes or blocks met on it", async () => {
  const frames = [{ function: "count", file: "/src/count.cu", line: 9, pc: "0x10" }];
  const reports = ["kernel-race", "intra-warp-race"].map((kind) => ({
    ...{ tool: "cusan", kind, severity: "error", message: "race", raw: "" },
    accesses: [{ direction: "write" }, { direction: kind === "kernel-race" ? "read" : "write" }],
    stacks: [0, 1].map((access) => ({ role: "device", access, label: "", frames })),
  }));
  const { sites } = await collectRecords(writeRecords(scratchFolder(), {}, reports), EXITED);
  expect(groupSites(sites).map(({ count }) => count)).toEqual([2]);
});

test("--kernels reaches the program and its command line, and a program without probes is not clean", async () => {
  const launch = await cusanRunner({
    command: ["./app"],
    toolArgs: [],
    kernels: "exact",
    scratch: scratchFolder(),
    environment: { CUSAN_OBSERVER: "" },
  });
  if ("refused" in launch) throw new Error(launch.refused.message);
  expect(launch).toMatchObject({
    env: { CUSAN_KERNELS: "exact" },
    reproduce: "raceboard run --tool cusan --kernels exact -- ./app".split(" "),
  });
  writeRecords(launch.env.CUSAN_RECORDS, {});
  expect(codesOf(await launch.collect(EXITED, { stdout: "", stderr: "" }))).toEqual(["not-instrumented"]);
});

test("--kernels chooses CuSan, and is refused beside other tools alone", async () => {
  expect(await chooseTools(["true"], { kernels: "sample" })).toMatchObject([{ tool: "cusan", kernels: "sample" }]);
  await expect(chooseTools(["true"], { tool: ["memcheck"], kernels: "sample" })).rejects.toThrow("--tool cusan");
});

test.each([
  [{ launches: 3 }, {}, "not checked; --kernels exact looks for races there"],
  [{ launches: 0 }, {}, undefined],
  [{ exactLaunches: 8, sampledLaunches: 1992 }, { kernels: "auto" }, "8 launches exact, 1,992 sampled (auto)"],
  [{ launches: 3 }, { kernels: "sample" }, "sample"],
])("a run with %o under %o says of its kernels: %s", (counters, settings, expected) => {
  expect(describeKernelChecks({ counters, settings })).toBe(expected);
});

describeWith(["clang", "CUDA"], "on a device that can be prepared", () => {
  let run: (way: string, env?: Record<string, string>) => ReturnType<typeof detect>;
  beforeAll(async () => {
    const source = join(import.meta.dirname, "dependent.cu");
    const program = await buildProgram({ source, flags: ["--cusan-kernels"], wrapper: "cusan-clang++" });
    run = async (way, env) => detect([program, way], { ...(await standInEnv()), STAND_IN_PREPARES: "1", ...env });
  });
  const announcements = (output: string) => output.split("a stream writes 0").length - 1;

  test.each([
    ["attribute", 1],
    ["event", 1],
    ["forked", 1],
    ["in-turns", 3],
    ["recorded-again", 0],
    ["full-edge", 0],
  ])("a launch that depends by %s is told to the device %i times, and the run is complete", async (way, times) => {
    const { sites, reasons, output } = await run(way);
    expect({ sites, reasons, times: announcements(output) }, output).toEqual({ sites: [], reasons: [], times });
  });

  test.each([
    ["captured-event", "in a graph"],
    ["edge", "in a graph"],
    ["captured-edge", "in a graph"],
    ["again-before", "launched again"],
    ["again-after", "launched again"],
    ["two-events", "another kernel at once"],
    ["starts-another", "its own event"],
  ])("one that depends by %s makes the run incomplete, and says why", async (way, why) => {
    const outcome = await run(way);
    expect(outcome.sites, outcome.output).toEqual([]);
    expect(codesOf(outcome)).toEqual(["tool-failed"]);
    expect(outcome.notes).toEqual([expect.stringMatching(`^Kernel consume .* may overlap produce.*${why}`)]);
  });

  test("a programmatic edge costs nothing once either kernel is left out", async () => {
    for (const name of ["produce", "consume"]) {
      expect((await run("edge", { CUSAN_KERNELS_EXCLUDE: name })).reasons).toEqual([]);
    }
  });
});

describeWith(["clang", "CUDA"], "a program with probes", () => {
  let run: (env: Record<string, string>) => ReturnType<typeof detect>;
  beforeAll(async () => {
    const program = await buildProgram(readProgram("kernels/exit-without-waiting"));
    run = async (env) => detect([program], { ...(await standInEnv()), ...env });
  });

  test("records its settings, and is not complete when its device cannot be prepared", async () => {
    const outcome = await run({ CUSAN_KERNELS: "exact", CUSAN_KERNELS_SEED: "7" });
    expect(outcome.settings).toMatchObject({ kernels: "exact", kernelsSeed: "7", kernelsRate: "128" });
    expect(codesOf(outcome), outcome.output).toEqual(["tool-failed"]);
    expect(outcome.notes).toEqual([expect.stringContaining("Kernels were not checked")]);
  });

  test("is checked in auto mode unless it is told otherwise", async () => {
    expect((await run({})).settings).toMatchObject({ kernels: "auto" });
  });

  test("with the detector off is complete, but cannot prove a race fixed", async () => {
    expect(await run({ CUSAN_KERNELS: "off" })).toMatchObject({ reasons: [], filtered: true });
  });

  test.each([
    ["CUSAN_KERNELS", "exakt", "auto, exact, sample or off"],
    ["CUSAN_KERNELS_RATE", "100", "a power of two"],
    ["CUSAN_KERNELS_DELAY_NS", "5ms", "a whole number"],
  ])("stops at %s=%s, and says what it takes", async (name, value, expected) => {
    const outcome = await run({ [name]: value });
    expect(outcome.output).toContain(`${name} is "${value}", and must be ${expected}`);
    expect(codesOf(outcome)).toContain("program-failed");
  });
});
