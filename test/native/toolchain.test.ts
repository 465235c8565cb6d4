import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterEach, expect, test, vi } from "vitest";
import { toolchainBuild } from "@/agent/cli/commands/toolchain";
import { packageRoot } from "@/agent/shared/paths";
import { version } from "@/package.json";
import { describeWith } from "../support/needs";
import { BUILD, toolchain } from "./harness/build";
import { scratchFolder } from "./harness/run";
import { expectRaceFound, workspace } from "./wrappers/workspace";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test("without CMake, building the toolchain says what to install", async () => {
  const printed = vi.spyOn(console, "error").mockReturnValue();
  vi.stubEnv("PATH", scratchFolder());
  expect(await toolchainBuild([], { prefix: scratchFolder() })).toBe(3);
  expect(printed).toHaveBeenCalledWith(expect.stringContaining("apt-get install cmake"));
});

describeWith(["clang", "CUDA"], "building the toolchain", () => {
  test("installs a prefix that still works after a move to a path with a space", { timeout: 900_000 }, async () => {
    const scratch = scratchFolder();
    // The other tests' build folder, under their lock, saves compiling it all again.
    await toolchain();
    const raceboard = [process.execPath, join(packageRoot(), "bin", "raceboard.js")];
    const options = ["--prefix", join(scratch, "first"), "--build-dir", BUILD];
    await execa("flock", [join(BUILD, "lock"), ...raceboard, "toolchain", "build", ...options]);
    const prefix = join(scratch, "moved here");
    renameSync(join(scratch, "first"), prefix);

    const { folder, run } = workspace(prefix);
    const { stderr } = await run`cusan-clang++ -v main.cpp solver.cu -o program`;
    expect(stderr).toContain(join(prefix, "lib", "cusanTransformPass.so"));
    await expectRaceFound(join(folder, "program"));
    expect(readdirSync(join(prefix, "share", "modulefiles", "cusan"))).toEqual([version]);
    expect(readdirSync(join(prefix, "share", "easybuild"))).toEqual([expect.stringContaining(`CuSan-${version}-`)]);
  });

  test("with the release preset answers the options of other CuSan recipes, and needs no MPI", async () => {
    const options = [
      "CUSAN_FIBERPOOL=OFF",
      "CUSAN_SOFTCOUNTER=ON",
      "CUSAN_SYNC_DETAIL_LEVEL=ON",
      "CUSAN_LOG_LEVEL_RT=0",
    ];
    const defines = [...options, "CMAKE_DISABLE_FIND_PACKAGE_MPI=ON"].map((option) => `-D${option}`);
    const build = scratchFolder();
    const { stdout, stderr } = await execa("cmake", ["--preset", "release", "-B", build, ...defines], {
      cwd: packageRoot(),
    });
    for (const option of options) expect(stdout).toContain(`${option} is not needed: `);
    expect(stderr).toBe("");
    const link = workspace(join(build, "stage")).run`cusan-clang++ --cusan-mpi main.cpp`;
    await expect(link).rejects.toThrow("built without MPI");
  });

  test("without a CUDA toolkit says what to install", async () => {
    const args = ["-S", join(packageRoot(), "native"), "-B", scratchFolder(), `-DCUSAN_CUDA_HOME=${scratchFolder()}`];
    expect((await execa("cmake", args, { reject: false })).stderr).toContain("cuda-nvcc");
  });
});
