// What PyTorch and NVIDIA's libraries do for themselves neither hides a race nor is one.
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { describeWith } from "../support/needs";
import { cached, hashOf, toolkit } from "./harness/cache";
import { detect } from "./harness/run";
import { standInDriver, standInEnv } from "./harness/stand-in";

const SOURCE = join(import.meta.dirname, "frameworks.cpp");

async function runAs(name: string, steps: string[]) {
  const compile = ["g++", "-std=c++20", "-shared", "-fPIC", "-isystem", (await toolkit()).include];
  const library = await cached(name, hashOf([SOURCE]), [...compile, SOURCE, await standInDriver()]);
  const link = ["g++", library, "-Wl,--allow-shlib-undefined", `-Wl,-rpath,${dirname(library)}`];
  return detect([await cached("program", library, link), ...steps], await standInEnv());
}

async function hintsIn(name: string, steps: string[]) {
  const { sites, reasons, output } = await runAs(name, steps);
  expect(reasons, output).toEqual([]);
  return sites.map(({ report }) => report.hint);
}

describeWith(["g++", "CUDA"], "a framework's own calls", () => {
  test.each([
    ["device-pool", "new-tensor", 0],
    ["device-pool", "tensor", 1],
    ["device-pool", "pinned", 1],
    ["device-pool", "host", 1],
    ["pinned-pool", "pinned", 0],
    ["pinned-pool", "host", 0],
    ["pinned-pool", "tensor", 1],
    ["pinned-pool", "new-tensor", 1],
    ["program", "tensor", 0],
    ["program", "host", 0],
  ])("after a poll by PyTorch's %s, the access '%s' has %i races", async (poller, access, races) => {
    expect(await hintsIn("libtorch_cuda.so", [poller, access])).toHaveLength(races);
  });

  test("PyTorch's allocator orders nothing, however it is reached, and its library's query of an event does", async () => {
    expect(await hintsIn("libc10_cuda.so", ["deep", "tensor"])).toHaveLength(1);
    expect(await hintsIn("libc10_cuda.so", ["deep", "new-tensor"])).toEqual([]);
    expect(await hintsIn("libc10_cuda.so", ["program", "tensor"])).toEqual([]);
  });

  test("CuPy's pinned pool orders only pinned memory", async () => {
    expect(await hintsIn("pinned_memory.cpython.so", ["program", "tensor"])).toHaveLength(1);
    expect(await hintsIn("pinned_memory.cpython.so", ["program", "host"])).toEqual([]);
  });

  test.each([
    ["12", 0],
    ["22", 1],
    ["11", 1],
  ])("an event that green contexts %s record and wait for leaves %i races from 1 to 2", async (contexts, races) => {
    expect(await hintsIn("libsolver.so", ["green", "tensor", contexts])).toHaveLength(races);
  });

  test("XLA's delay kernel touches nothing that is checked", async () => {
    const steps = ["launch", "tensor", "_ZN15stream_executor3gpu12_GLOBAL__N_111DelayKernelEPVii"];
    expect(await runAs("libsolver.so", steps)).toMatchObject({ reasons: [], counters: { provedLaunches: 1 } });
  });

  test("a kernel whose name is too long to demangle, as CUTLASS's are, is named by its start", async () => {
    const name = `_ZN7cutlass13device_kernelI${"N4cute5tupleIJiiiEEE".repeat(200)}EEvv`;
    const { notes } = await runAs("libsolver.so", ["launch", "tensor", name]);
    expect(notes).toContainEqual(expect.stringContaining("kernel cutlass::device_kernel was not checked"));
  });

  test("PyTorch's seeding for a capture races with nothing", async () => {
    expect(await hintsIn("libtorch_cuda.so", ["capture", "tensor"])).toEqual([]);
    expect(await hintsIn("libsolver.so", ["capture", "tensor"])).toHaveLength(1);
  });

  test("a library's blocking copy to its own table races with nothing, and a program's is explained", async () => {
    expect(await hintsIn("libcufft.so", ["table", "tensor"])).toEqual([]);
    expect(await hintsIn("libsolver.so", ["table", "tensor"])).toEqual([
      expect.stringContaining("may still be running when its call returns"),
    ]);
  });
});
