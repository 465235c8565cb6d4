import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { packageRoot } from "@/agent/shared/paths";
import { describeWith, NEEDS } from "../support/needs";
import { standInFor } from "./harness/stand-in";
import { expectRaceFound, PARTLY_CHECKED, workspace } from "./wrappers/workspace";

const BUILD = join(packageRoot(), "build", "cusan-older");

describeWith(["clang", "CUDA", "LLVM 19", "CUDA 12"], "CuSan with LLVM 19 and CUDA 12", () => {
  test("builds, and finds a race in whole and in relocatable device code", { timeout: 1_200_000 }, async () => {
    const cuda = join(NEEDS["CUDA 12"].path!, "..", "..");
    // No optimization and no MPI, for the time that they take.
    const options = [
      `-DCUSAN_LLVM_CONFIG=${NEEDS["LLVM 19"].path}`,
      `-DCUSAN_CUDA_HOME=${cuda}`,
      "-DCMAKE_BUILD_TYPE=None",
      "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON",
    ];
    await execa("cmake", ["-S", join(packageRoot(), "native"), "-B", BUILD, ...options]);
    await execa("cmake", ["--build", BUILD, "--parallel", "2"]);

    const { folder, run } = workspace(join(BUILD, "stage"), { CUDA_HOME: cuda });
    expect((await run`cusan-clang++ --version`).stdout).toContain("clang version 19");
    await run`cusan-clang++ -O2 main.cpp solver.cu -o whole`;
    await run`cusan-clang++ -O2 -fgpu-rdc -c solver.cu value.cu`;
    await run`cusan-clang++ main.cpp solver.o value.o -o relocatable`;
    // The kernels' probes need a GPU to run, but not to compile.
    await run`cusan-clang++ -O2 --cusan-kernels -fgpu-rdc main.cpp solver.cu value.cu -o probed`;
    expect(readFileSync(join(folder, "probed"), "latin1")).toContain("__cusan_access");
    const env = await standInFor("libcudart.so.12");
    await expectRaceFound(join(folder, "whole"), env);
    await expectRaceFound(join(folder, "relocatable"), env, PARTLY_CHECKED);
  });
});
