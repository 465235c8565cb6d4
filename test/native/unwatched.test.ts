// What observing does not see: constants, textures, surfaces and CUDA arrays, maps in memory, launches by a kernel.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { describeWith } from "../support/needs";
import { buildProgram, buildWithNvcc } from "./harness/build";
import { cached, filesIn, hashOf, once, toolkit } from "./harness/cache";
import { PROGRAMS } from "./harness/labels";
import { detect } from "./harness/run";
import { observingEnv, standInDriver, standInEnv } from "./harness/stand-in";

const program = { source: join(import.meta.dirname, "unwatched.cu"), flags: ["-lcuda"], ranks: 0 };
const withPtx = once(() => buildWithNvcc(program));
const rebuilt = once(() => buildProgram({ ...program, wrapper: "cusan-clang++" }));
/** With no PTX, and under a name that makes it a vendor's. */
const machineCode = once(async () =>
  cached("libnvshmem", hashOf([program.source, ...filesIn(PROGRAMS, /\.h$/)]), [
    ...[(await toolkit()).nvcc, "-gencode=arch=compute_75,code=sm_75", "-gencode=arch=compute_90,code=[sm_90,sm_120]"],
    ...["-cudart=shared", "--no-compress", "-I", PROGRAMS, program.source, "-Xlinker", await standInDriver()],
  ]),
);

type Run = (works: string, env?: Record<string, string>) => ReturnType<typeof detect>;

function runner(build: () => Promise<string>, environment: () => Promise<Record<string, string>>, fixed = {}): Run {
  return async (works, env) =>
    detect([await build(), ...works.split(" ")], { ...(await environment()), ...fixed, ...env });
}

/** Each row has the works, and words of the earlier access. */
function testRaces(run: Run, rows: [string, string][]) {
  test.each(rows)("%s race", async (works, words) => {
    const { sites, reasons } = await run(works);
    expect(reasons).toEqual([]);
    expect(sites.map(({ report }) => report.accesses[1].operation)).toEqual([expect.stringContaining(words)]);
  });
}

/** Each row has the works, and words of the reason. */
function testIncomplete(run: Run, rows: [string, string][]) {
  test.each(rows)("%s could have raced", async (works, words) => {
    const { sites, reasons } = await run(works);
    expect(sites).toEqual([]);
    expect(reasons).toContainEqual(expect.objectContaining({ message: expect.stringContaining(words) }));
  });
}

function testClean(run: Run, rows: string[], env = {}) {
  test.each(rows)("%s are clean", async (works) => {
    expect(await run(works, env)).toMatchObject({ sites: [], reasons: [] });
  });
}

const ARRAY = "of a CUDA array";
const SURE: [string, string][] = [
  ["texture pixels", "argument 2"],
  ["sample0 upload0", "unwatchedSample, argument 2"],
  ["draw1 upload1", "unwatchedBlit, argument 2"],
  ["blit1 upload1", "unwatchedBlit, argument 3"],
];
const UNSURE: [string, string][] = [
  ["draw0 sample0", ARRAY],
  ["choose upload0", ARRAY],
  ["choose upload1", ARRAY],
  ["paint sample1", ARRAY],
];
/** Readers of one array, and streams with memory of their own. */
const APART = "sample0 sample0 blit0 blit0 draw1 texture others";

describeWith(["g++", "CUDA"], "copies to CUDA arrays", () => {
  const run = runner(withPtx, observingEnv);
  testRaces(run, [
    ["batch0 tile0", "Memcpy3DBatchAsync"],
    ["row1 upload0", "MemcpyHtoAAsync"],
    ["level1 level1", "Memcpy3DAsync"],
  ]);
  testClean(run, ["batch0 tile1 row0 row1 upload1 level0 level1", "upload0 renew upload0"]);

  test("are reported with the array and where it was made, and with no address", async () => {
    const [{ report }] = (await run("upload0 tile1")).sites;
    expect(report.allocation).toEqual({ name: "CUDA array", size: 1024 });
    expect(JSON.stringify([report.accesses, report.overlap]) + report.raw).not.toMatch(/address|at 0x/);
    const made = report.stacks.find(({ role }) => role === "allocation");
    expect(made?.label).toContain(`from its byte ${(7 * 16 + 8) * 4},`);
    expect(made?.frames.map((frame) => frame.function)).toContainEqual(expect.stringContaining("newArray"));
  });
});

describeWith(["g++", "CUDA"], "by a kernel's PTX,", () => {
  const run = runner(withPtx, observingEnv);
  testRaces(run, [
    ...SURE,
    ["first weights", "variable weights"],
    ["any weights", "variable weights"],
    ["elsewhere sample0 upload0", "argument 2"],
    ["replay0 upload0", "argument 2, in graph 1"],
  ]);
  testIncomplete(run, [
    ...UNSURE,
    ["any tail", "variable weights"],
    ["either weights", "variable weights"],
    ["maybe weights", "variable weights"],
    ["callee weights", "variable weights"],
    ["sample0 tile0", ARRAY],
    ["passed0 upload0", "unwatchedPassed, argument 2"],
    ["mipmap level1", ARRAY],
    ["loaded upload0", ARRAY],
    ["tensor pixels", "unwatchedTensor"],
    ["grouped pixels", "kernel grouped"],
    ["launch others", "unwatchedLaunch"],
    ["heap heap", "unwatchedHeap"],
  ]);
  testClean(run, [
    APART,
    "sample0 passed0 upload1 first pixels",
    "grouped others",
    "first tail",
    "any callee spare",
    "choose level0",
    "tensor others",
  ]);
  testClean(run, ["first weights upload0 draw0 loaded paint tensor pixels launch"], { VARIANT: "fixed" });
});

describeWith(["g++", "CUDA"], "by a vendor's machine code", () => {
  describe.each(["75", "90", "120"])("for sm_%s,", (architecture) => {
    const run = runner(machineCode, observingEnv, { STAND_IN_ARCHITECTURE: architecture });
    testIncomplete(run, [
      ["draw0 sample0", ARRAY],
      ["blit1 upload1", "argument 3"],
      ["choose upload1", ARRAY],
      ["loaded upload0", ARRAY],
      ["first weights", "variable weights"],
      ["heap heap", "unwatchedHeap"],
    ]);
    if (architecture !== "75") testIncomplete(run, [["tensor pixels", "unwatchedTensor"]]);
    testClean(run, [`${APART} weights`]);
  });
  describe("that is read once it could matter,", () =>
    testIncomplete(runner(machineCode, observingEnv, { NO_ARRAYS: "1" }), [
      ["weights first", "variable weights"],
      ["first texture pixels", "argument 2"],
      ["weights launch", "unwatchedLaunch"],
    ]));
  describe("that is not there for this GPU,", () =>
    testIncomplete(runner(machineCode, observingEnv, { STAND_IN_ARCHITECTURE: "80" }), [["sample0 upload0", ARRAY]]));
});

describeWith(["clang", "CUDA"], "in a rebuilt program", () => {
  describe("with no observer,", () => {
    const run = runner(rebuilt, standInEnv);
    testRaces(run, SURE);
    testIncomplete(run, [...UNSURE, ["loaded upload0", ARRAY], ["tensor pixels", "unwatchedTensor"]]);
    testClean(run, [APART]);
    testClean(run, ["upload0 draw0 sample0"], { VARIANT: "fixed", CUSAN_MIRROR: "1" });
  });
  describe("whose kernel is observed,", () =>
    testRaces(runner(rebuilt, observingEnv), [["indirect weights", "variable weights"]]));
});
