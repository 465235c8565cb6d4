import { appendFileSync, cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { endsWithMarker } from "@/agent/run/cusan/instrumented";
import { cusanRunner, isInstrumented } from "@/agent/run/runners/cusan";
import type { Detection } from "@/agent/run/runners/runner";
import { describeWith } from "../support/needs";
import { buildProgram, PREFIX } from "./harness/build";
import { standInEnv } from "./harness/stand-in";
import { PROGRAMS, readProgram } from "./harness/labels";
import { collectRecords, detect, scratchFolder } from "./harness/run";

const codesOf = ({ reasons }: Detection) => reasons.map(({ code }) => code);

test("a program that uses no CUDA is not clean", async () => {
  expect(codesOf(await detect(["true"], { CUSAN_OBSERVER: "" }))).toEqual(["not-instrumented"]);
  expect(await isInstrumented(process.execPath)).toBe(false);
});

test("a flag that is no option of ThreadSanitizer is refused, and a suppression file marks the run", async () => {
  const launch = await cusanRunner({ command: ["true"], toolArgs: ["--padding"], scratch: scratchFolder() });
  expect(launch).toMatchObject({ refused: { message: expect.stringContaining("--padding") } });
  expect((await detect(["true"], { CUSAN_OBSERVER: "" }, ["suppressions=known.txt"])).filtered).toBe(true);
});

describeWith(["clang", "CUDA"], "an instrumented program", () => {
  const labelled = readProgram("host/read-after-launch");
  const [launchLine, readLine] = labelled.racyLines;
  let racy: string, endings: string, env: Record<string, string>;
  beforeAll(async () => {
    env = await standInEnv();
    racy = await buildProgram(labelled);
    endings = await buildProgram({ ...labelled, source: join(import.meta.dirname, "endings.cu") });
  });

  test.each(["", "external_symbolizer_path=/usr/bin/addr2line"])(
    "run by hand prints the read and the launch, and fails (%s)",
    async (TSAN_OPTIONS) => {
      const { exitCode, stderr } = await execa(racy, { env: { ...env, TSAN_OPTIONS }, reject: false });
      expect(exitCode).toBe(66);
      expect(stderr).toMatch(new RegExp(`Read of size 4 .* by main thread:\n +#0 main \\S+launch.cu:${readLine}\\b`));
      expect(stderr).toMatch(new RegExp(`Previous write .*argument 1\\):\n +#0 main \\S+launch.cu:${launchLine}\\b`));
      expect(stderr).toContain("ThreadSanitizer: reported 1 warnings");
    },
  );

  test("run by hand is silent once it is fixed", async () => {
    expect(await execa(racy, { env: { ...env, VARIANT: "fixed" } })).toMatchObject({ exitCode: 0, stderr: "" });
  });

  test("gives the runner both accesses, the allocation and advice", async () => {
    const { sites, counters } = await detect([racy], env);
    expect(sites).toHaveLength(1);
    expect(sites[0].report).toMatchObject({
      tool: "cusan",
      kind: "host-race",
      accesses: [
        { direction: "read", actor: "main thread", space: "pinned", size: 4 },
        { direction: "write", stream: "default stream", operation: "kernel fill, argument 1" },
      ],
      stacks: [{ role: "host", access: 0 }, { role: "host", access: 1 }, { role: "allocation" }],
      allocation: { size: 1024, name: "pinned memory" },
      hint: expect.stringContaining("cudaStreamSynchronize"),
    });
    expect(counters).toMatchObject({ processes: 1, launches: 1, bytesMarked: 1024, callsNotUnderstood: 0 });
  });

  test.each([
    ["race segfault", ["crashed"]],
    ["race kill", ["crashed", "cut-short"]],
    ["race fork kill", ["crashed", "cut-short"]],
    ["race fail", ["program-failed"]],
    ["race leave", ["not-instrumented"]],
    ["race fork", []],
    ["threads", []],
  ])("keeps its one report, and is complete or not, after: %s", async (steps, codes) => {
    const detection = await detect([endings, ...steps.split(" ")], env);
    expect(codesOf(detection)).toEqual(codes);
    expect(detection.sites.map(({ report }) => report.kind)).toEqual(["host-race"]);
  });

  test("checks a child that was forked before CUDA started, to its end", async () => {
    expect(await detect([endings, "child", "race"], env)).toMatchObject({ sites: [{ count: 1 }], reasons: [] });
    const reasons = [{ code: "not-instrumented", message: expect.stringContaining("cuStreamWaitValue32") }];
    for (const steps of ["flag", "child flag", "flag fork"]) {
      expect(await detect([endings, ...steps.split(" ")], env), steps).toMatchObject({ sites: [], reasons });
    }
  });

  test("under a launcher merges its processes, and is incomplete if one is lost", async () => {
    const launch = (script: string) => detect(["sh", "-c", script, endings], env);
    expect(await launch('"$0" race & "$0" race; wait')).toMatchObject({ sites: [{ count: 2 }], reasons: [] });
    expect(codesOf(await launch('"$0" kill; "$0"'))).toEqual(["cut-short"]);
  });

  test.each([
    ["unmodelled", "cuMemDiscardBatchAsync is not modelled"],
    ["unseen", "kernel unseen was not checked"],
  ])("names %s work, and is incomplete only if that could have raced", async (step, name) => {
    const named = expect.stringContaining(name);
    expect(await detect([endings, step, "wait", "set"], env)).toMatchObject({ reasons: [], notes: [named] });
    for (const steps of [
      [step, "set"],
      ["set", step],
    ]) {
      const reasons = [{ code: "not-instrumented", message: named }];
      expect(await detect([endings, ...steps], env)).toMatchObject({ sites: [], reasons });
    }
  });

  test("takes a call that is not modelled for no wait", async () => {
    const { sites, counters } = await detect([endings, "across"], env);
    expect(sites.map(({ report }) => report.kind)).toEqual(["host-race"]);
    expect(counters).toMatchObject({ callsNotUnderstood: 1 });
  });

  test.each(["careless", "skip"])("is not clean if it finds no GPU and exits 0 all the same: %s", async (step) => {
    const { reasons } = await detect([endings, step], { CUDA_VISIBLE_DEVICES: "", CUSAN_OBSERVER: "" });
    expect(reasons).toEqual([{ code: "program-failed", message: expect.stringContaining("did not run") }]);
  });

  test("stops if it cannot write its records", async () => {
    const run = await execa(racy, { env: { ...env, CUSAN_RECORDS: join(scratchFolder(), "missing") }, reject: false });
    expect(run).toMatchObject({ exitCode: 67, stderr: expect.stringContaining("cannot write records") });
  });

  test.each([
    ['{"type":"a later kind of record"}\n', []],
    ['{"type":"report","rep', ["reports-missing"]],
    ['{"type":"start","version":2,"origin":"pid 1","program":"later"}\n', ["tool-failed"]],
  ])("with %s among its records gives %j", async (line, codes) => {
    const folder = scratchFolder();
    await execa(endings, { env: { ...env, CUSAN_RECORDS: folder } });
    appendFileSync(join(folder, readdirSync(folder)[0]), line);
    expect(codesOf(await collectRecords(folder, { code: 0, signal: null }))).toEqual(codes);
  });

  test("is recognized with and without the addon, stripped too", async () => {
    const stripped = join(scratchFolder(), "stripped");
    await execa("strip", [racy, "-o", stripped]);
    for (const recognize of [isInstrumented, endsWithMarker]) {
      const paths = [racy, stripped, process.execPath, PROGRAMS, "missing"];
      expect(await Promise.all(paths.map(recognize))).toEqual([true, true, false, false, false]);
    }
  });

  test("can be built in one step from a moved prefix, with its kernel in a shared library", async () => {
    const cwd = scratchFolder();
    const moved = join(cwd, "moved prefix");
    cpSync(PREFIX, moved, { recursive: true });
    writeFileSync(join(cwd, "main.c"), "int race(void);\nint main(void) { return race(); }\n");
    writeFileSync(join(cwd, "rename.h"), 'extern "C" int race();\n#define main race\n');
    const library = ["--cuda-gpu-arch=sm_90", "-include", "rename.h", "-I", PROGRAMS, "-shared", "-fPIC"];
    const compiled = await execa(`${moved}/bin/cusan-clang++`, [...library, labelled.source, "-o", "race.so"], { cwd });
    const linked = await execa(`${moved}/bin/cusan-clang`, ["main.c", join(cwd, "race.so"), "-o", "main"], { cwd });
    expect(compiled.stderr + linked.stderr).toBe("");
    expect(await detect([join(cwd, "main")], env)).toMatchObject({ sites: [{ count: 1 }], reasons: [] });
  });
});
