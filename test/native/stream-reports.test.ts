import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { anchorOf } from "@/core/identity/anchor";
import { endsOf } from "@/core/identity/fingerprint";
import { readLog } from "@/core/readers/read-log";
import type { Report } from "@/core/schema/report";
import { describeWith } from "../support/needs";
import { buildProgram } from "./harness/build";
import { standInEnv } from "./harness/stand-in";
import { readProgram } from "./harness/labels";
import { detect, runProgram } from "./harness/run";

describeWith(["clang", "CUDA"], "the stream detector", () => {
  let env: Record<string, string>;
  beforeAll(async () => void (env = await standInEnv()));

  async function reportOf(name: string, more = {}) {
    const { sites } = await runProgram(readProgram(name), "racy", { ...env, ...more });
    expect(sites).toHaveLength(1);
    return sites[0].report;
  }

  const offsetOf = ({ overlap, allocation }: Report) => Number(BigInt(overlap!.address) - BigInt(allocation!.address!));

  test("names both operations, their streams, the allocation, the shared byte and the cure", async () => {
    const report = await reportOf("memory/overlapping-sets");
    expect(report).toMatchObject({
      severity: "error",
      accesses: [
        { operation: "cudaMemsetAsync", stream: "stream 2", space: "device" },
        { operation: "cudaMemsetAsync", stream: "stream 1", space: "device" },
      ],
      stacks: [{ access: 0 }, { access: 1 }, { role: "allocation" }],
      allocation: { name: "device memory", size: 1024 },
      overlap: { size: 1 },
      hint: expect.stringMatching(/cudaEventRecord .*stream 1.* cudaStreamWaitEvent .*stream 2/),
    });
    expect(offsetOf(report)).toBe(512);
  });

  test("names a variable, and the bytes of it that two copies share", async () => {
    const report = await reportOf("copies/symbol");
    expect(report).toMatchObject({ allocation: { name: "table", size: 1024 }, overlap: { size: 4 } });
    expect(offsetOf(report)).toBe(508);
  });

  test.each([
    ["graphs/explicit-nodes", "cudaGraphAddMemsetNode, in graph 1", "cudaGraphAddDependencies"],
    ["host/function-against-host", "cudaLaunchHostFunc", "before the host function is queued"],
    ["host/function-on-other-stream", "cudaLaunchHostFunc", "cudaStreamWaitEvent"],
  ])("gives advice that fits %s", async (name, operation, advice) => {
    expect(await reportOf(name)).toMatchObject({
      accesses: [{ operation }, {}],
      hint: expect.stringContaining(advice),
    });
  });

  test.each(["streams/producer-consumer", "host/write-during-copy", "copies/symbol", "host/function-on-other-stream"])(
    "prints a log of %s that reads as the same finding as its records",
    async (name) => {
      const recorded = await reportOf(name);
      const { stderr } = await execa(await buildProgram(readProgram(name)), { env, reject: false });
      const { sites, reasons } = await readLog([Buffer.from(stderr)]);
      const facts = (report: Report) => ({
        anchor: anchorOf(report, endsOf(report), () => undefined),
        accesses: report.accesses.map(({ direction, stream, operation }) => ({ direction, stream, operation })),
        allocation: [report.allocation?.name, report.allocation?.size],
        overlap: [offsetOf(report), report.overlap?.size],
        verdict: [report.severity, report.possible, report.hint],
      });
      expect(reasons).toEqual([]);
      expect(sites.map(({ report }) => facts(report))).toEqual([facts(recorded)]);
    },
  );

  test("says so when it leaves a graph unchecked", async () => {
    expect(await runProgram(readProgram("graphs/removed-node"), "fixed", env)).toMatchObject({
      counters: { graphLaunches: 1, uncheckedLaunches: 1 },
      notes: expect.arrayContaining([expect.stringContaining("graph that was built or changed")]),
    });
  });

  test("reports a race on device memory once when it is mirrored", async () => {
    expect(await reportOf("streams/producer-consumer", { CUSAN_MIRROR: "1" })).toMatchObject({ kind: "host-race" });
  });

  const counting = () =>
    buildProgram({ ...readProgram("streams/priority"), source: join(import.meta.dirname, "counting.cu") });

  test("marks device memory only when it is mirrored, and stores the setting with the run", async () => {
    const program = await counting();
    expect((await detect([program], env)).counters).toMatchObject({ bytesTracked: 3072, bytesMarked: 0 });
    const mirrored = await detect([program], { ...env, CUSAN_MIRROR: "1" });
    expect(mirrored).toMatchObject({ counters: { bytesMarked: 3072 }, settings: { CUSAN_MIRROR: "1" } });
  });

  test("gives a running program its counters, and prints them on request", async () => {
    expect(await execa(await counting(), { env: { ...env, CUSAN_COUNTERS: "1" } })).toMatchObject({
      stdout: "0\n1\n2\n-1",
      stderr: expect.stringMatching(/^CuSan: counters of pid \d+: calls=\d+ launches=3 /),
    });
  });

  test("runs with NVIDIA's own runtime as far as looking for a GPU", async () => {
    const run = await execa(await counting(), { env: { CUDA_VISIBLE_DEVICES: "" }, reject: false, timeout: 60_000 });
    expect(run).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/^(?=[^]*CuSan: .*did not run)[^]*CUDA failed: /),
    });
  });

  test("refuses an option's value that it does not know", async () => {
    const run = await execa(await counting(), { env: { ...env, CUSAN_MIRROR: "yes" }, reject: false });
    expect(run).toMatchObject({ exitCode: 2, stderr: "CuSan: CUSAN_MIRROR must be 0 or 1, not 'yes'" });
  });
});
