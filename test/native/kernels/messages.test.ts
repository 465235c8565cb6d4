import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { describeWith } from "../../support/needs";
import { PREFIX, toolchain } from "../harness/build";
import { collectRecords, scratchFolder } from "../harness/run";

describeWith(["clang", "CUDA"], "a kernel's message", () => {
  let program: string;
  async function run(name: string) {
    const folder = scratchFolder();
    const { stderr } = await execa(program, [name], { env: { CUSAN_RECORDS: folder } });
    return { ...(await collectRecords(folder, { code: 0, signal: null })), output: stderr };
  }

  beforeAll(async () => {
    await toolchain();
    program = join(PREFIX, "..", "kernel-messages");
    const flags = ["-std=c++20", `-I${join(import.meta.dirname, "../../../native")}`, "-o", program];
    await execa(join(PREFIX, "bin", "cusan-clang++"), [...flags, join(import.meta.dirname, "messages.cpp")]);
  });

  test.each([
    ["no-acquire", "error", "did not acquire it"],
    ["in-flight", "error", "cp.async.bulk.wait_group.read"],
    ["before-wait", "error", /in block \(1,2,0\)[^]*cudaGridDependencySynchronize/],
    ["triton", "error", "tl.debug_barrier()"],
    ["no-lines", "error", "Compile with -lineinfo"],
    ["header-in-own-kernel", "error", "No barrier orders different blocks"],
    ["header-in-for-each", "error", "No barrier orders different blocks"],
    ["comparator-in-sort", "error", "No barrier orders different blocks"],
    ["header-in-sort-asked-for", "error", "No barrier orders different blocks"],
    ["lock-order", "warning", "in the other order"],
    ["volatile", "warning", "Make both atomic"],
    ["omission-and-race", "warning", "does not follow may order these"],
  ])("of the case %s is one %s, with its own hint", async (name, severity, hint) => {
    const { sites, output } = await run(name);
    expect(sites.map(({ report }) => report.severity)).toEqual([severity]);
    expect(output).toMatch(hint);
  });

  test("of a race within one of CUB's algorithms is only a note", async () => {
    expect(await run("header-in-sort")).toMatchObject({
      sites: [],
      reasons: [],
      notes: [expect.stringMatching(/DeviceMergeSortMergeKernel was left out.*CUSAN_KERNELS_INCLUDE/)],
    });
  });

  test("of one line in a recursive template is printed once, at whatever depths its ends are", async () => {
    expect((await run("recursion")).output.match(/WARNING/g)).toHaveLength(1);
  });

  test.each([
    ["shadow-full", /Kernel solve was not checked in full: .* Raise CUSAN_KERNELS_SHADOW_MIB/],
    ["omission", /Kernel odd .* does not follow multimem.st at odd.cu:3/],
  ])("of the limit %s makes the run incomplete, and says what to do", async (name, note) => {
    const { reasons, notes } = await run(name);
    expect(reasons.map(({ code }) => code)).toContain("tool-failed");
    expect(notes).toEqual([expect.stringMatching(note)]);
  });

  test("of launches says what was exact and what was sampled", async () => {
    expect(await run("tallies")).toMatchObject({
      counters: { exactLaunches: 5, sampledLaunches: 996 },
      notes: ["Inside kernels, 5 of 1001 launches were checked exactly. Sampled: solve (996 of 1000)."],
    });
  });
});
