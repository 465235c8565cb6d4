// How the agent comes by CuSan's libraries. test/native/preloaded.test.ts builds and runs the real ones.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeWith } from "../support/needs";
import { doctorOf, fleetNode } from "./support/fleet";

const SHOW = ["run", "--tool", "cusan", "--", "sh", "-c", 'echo "preload=$LD_PRELOAD observer=$CUSAN_OBSERVER"'];
/** Any library that every process can load. */
const HARMLESS = /\/\S+\/libm\.so\.6/.exec(readFileSync("/proc/self/maps", "utf8"))![0];

/** A node with every tool. Its make notes each target, and gives a harmless library for it. */
function builderNode(recipe = "") {
  const node = fleetNode();
  node.link("flock", "ldd");
  const log = join(node.home, "built");
  const copies = ["libCusan", "libCusanObserver", "libCusanMPIInterceptor"].map(
    (it) => `cat ${HARMLESS} >out/${it}.so`,
  );
  node.program("g++", "echo g++ 13");
  node.program("make", [`echo "$5" >>${log}`, recipe, "/bin/mkdir -p out", ...copies].join("\n"));
  for (const file of ["include/cuda.h", "bin/nvcc"]) node.write(join(node.toolkit, file), "", 0o755);
  for (const file of ["sanitizer.h", "sanitizer_patching.h"]) {
    node.write(join(node.toolkit, "compute-sanitizer/include", file), "");
  }
  // The libraries are built side by side, in no fixed order.
  return { ...node, built: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").sort() : []) };
}

describeWith(["g++"], "CuSan's libraries", () => {
  test("are built once by ranks that start at once, and again for another compiler", async () => {
    const node = builderNode("sleep 0.5");
    const runs = await Promise.all([1, 2, 3].map(() => node.raceboard(SHOW)));
    for (const { all } of runs) expect(all).toMatch(/preload=\S+libCusan.so observer=\S+libCusanObserver.so/);
    expect(runs.filter(({ stderr }) => String(stderr).includes("building libCusan.so"))).toHaveLength(1);
    expect(node.built()).toEqual(["observer", "runtime"]);
    expect(node.lastRun().reasons).toEqual([
      { code: "not-instrumented", message: expect.stringContaining("No process used CUDA") },
    ]);
    node.program("g++", "echo g++ 14");
    await node.raceboard(SHOW);
    expect(node.built()).toHaveLength(4);
  });

  test("serve a node that shares the home and has no compiler", async () => {
    const node = builderNode();
    expect((await doctorOf(node, ["--tool", "cusan"])).checks.cusan.detail).toContain("the first run builds it");
    expect((await node.raceboard(["toolchain", "libraries"])).exitCode).toBe(0);
    rmSync(join(node.bin, "g++"));
    expect((await doctorOf(node, ["--tool", "cusan"])).failed).toEqual([]);
    expect((await node.raceboard(SHOW)).all).toMatch(/preload=\S+libCusan.so observer=\S+libCusanObserver.so/);
  });

  test("follow the user's own preload, even from a folder with a space in its name", async () => {
    const node = builderNode();
    const env = { LD_PRELOAD: HARMLESS, CUSAN_CACHE: join(node.home, "my cache"), CUSAN_OBSERVER: "" };
    const both = new RegExp(`preload=${HARMLESS}:\\S+libCusan.so observer=$`, "m");
    const { all } = await node.raceboard(SHOW, { env });
    expect(all).toMatch(both);
    expect(all).not.toContain("cannot be preloaded");
    const inCommand = SHOW.toSpliced(4, 0, "env", `LD_PRELOAD=${HARMLESS}`);
    expect((await node.raceboard(inCommand, { env: { ...env, LD_PRELOAD: "" } })).all).toMatch(both);
    expect(node.built()).toEqual(["runtime"]);
  });

  test("include MPI's interceptor only for a command that uses MPI", async () => {
    const node = builderNode();
    node.program("mpirun", '"$@"');
    node.program("mpicxx", "echo g++ -lmpi");
    expect((await node.raceboard(SHOW)).all).not.toContain("MPIInterceptor");
    const { all } = await node.raceboard(SHOW.toSpliced(4, 0, "mpirun"));
    expect(all).toMatch(/preload=\S+libCusan.so:\S+libCusanMPIInterceptor.so/);
  });

  test("that fail to build are tried once for a list, and the compiler's error is each run's reason", async () => {
    const node = builderNode("echo 'call.cpp:1: error: too old' >&2; exit 2");
    expect((await node.list(["a: true", "b: true"], ["--tool", "cusan"])).exitCode).toBe(3);
    expect(node.built()).toEqual(["observer", "runtime"]);
    const reasons = [{ message: expect.stringContaining("call.cpp:1: error: too old") }];
    expect(node.lastUpload().runs).toMatchObject([{ reasons }, { reasons }]);
  });

  test.each([
    ["bin/g++", "cusan", "failed", "g++ is not on PATH"],
    ["cuda/include/cuda.h", "cusan", "failed", "no CUDA toolkit"],
    ["cuda/compute-sanitizer/include/sanitizer.h", "cusan observer", "warning", "Sanitizer API"],
  ])("cannot be built without %s, as doctor says", async (file, name, status, cause) => {
    const node = builderNode();
    rmSync(join(node.home, file));
    const { checks } = await doctorOf(node, ["--tool", "cusan"]);
    expect(checks[name]).toMatchObject({ status, detail: expect.stringContaining(cause), fix: expect.any(String) });
  });
});
