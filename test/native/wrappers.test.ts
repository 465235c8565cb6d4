import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { isInstrumented } from "@/agent/run/runners/cusan";
import { describeWith } from "../support/needs";
import { standInEnv } from "./harness/stand-in";
import { toolchain } from "./harness/build";
import { expectRaceFound, PARTLY_CHECKED, workspace } from "./wrappers/workspace";

const CMAKE = ["-S.", "-Bbuild", "-DCMAKE_CXX_COMPILER=cusan-clang++", "-DCMAKE_CUDA_COMPILER=cusan-clang++"];

describeWith(["clang", "CUDA"], "the compiler wrappers", () => {
  beforeAll(async () => void (await Promise.all([toolchain(), standInEnv()])));

  test("build with make -j, with no warning and no architecture named", async () => {
    const { folder, run } = workspace();
    expect((await run`make -j2 CXX=cusan-clang++`).stderr).toBe("");
    expect(readFileSync(join(folder, "solver.d"), "utf8")).toContain("solver.h");
    await expectRaceFound(join(folder, "program"));
  });

  test("compile and link several files at once, named in nested response files", async () => {
    const { folder, run } = workspace();
    writeFileSync(join(folder, "all flags"), `-o "the program" @sources`);
    writeFileSync(join(folder, "sources"), `'${folder}/main.cpp'\nsolver.cu`);
    await run("cusan-clang++", ["@all flags"]);
    await expectRaceFound(join(folder, "the program"));
  });

  test("link nothing into an object or a precompiled header", async () => {
    const { folder, run } = workspace();
    writeFileSync(join(folder, "flags"), "-Werror -c main.cpp");
    await run`cusan-clang++ @flags`;
    await run`cusan-clang++ -Werror -x c++-header solver.h -o solver.pch`;
    expect((await run`nm --defined-only main.o`).stdout).not.toContain("__wrap_");
    expect(readFileSync(join(folder, "solver.pch"), "latin1")).toMatch(/^CPCH/);
  });

  test("build a shared library with --no-undefined, which is checked whether linked or opened", async () => {
    const { folder, run } = workspace();
    await run`cusan-clang++ -shared -fPIC -Wl,--no-undefined solver.cu -o libsolver.so`;
    await run`cusan-clang++ main.cpp -L. -lsolver -Wl,-rpath,$ORIGIN -o linked`;
    await run`cusan-clang++ main.cpp ${`-DPLUGIN="${folder}/libsolver.so"`} -o opening`;
    await expectRaceFound(join(folder, "linked"));
    await expectRaceFound(join(folder, "opening"));
  });

  test("link the static cudart when it is named, even in a response file", async () => {
    const { folder, run } = workspace();
    writeFileSync(join(folder, "libraries"), "-l cudart_static");
    await run`cusan-clang++ main.cpp solver.cu @libraries -o program`;
    expect((await run`readelf --dynamic program`).stdout).not.toContain("libcudart");
    expect((await run`nm program`).stdout).toMatch(/ [Tt] cudaMallocHost$/m);
  });

  test("pass CMake's checks of the CUDA language, and link relocatable device code from an archive", async () => {
    const { folder, run } = workspace();
    await run("cmake", [...CMAKE, "-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared", "-DCMAKE_CUDA_FLAGS=-fgpu-rdc"]);
    await run`cmake --build build --parallel 2`;
    await expectRaceFound(join(folder, "build", "program"), undefined, PARTLY_CHECKED);
  });

  test("with CUSAN_WRAPPER=OFF build a plain program, whose race goes unreported", async () => {
    const { folder, run } = workspace(undefined, { CUSAN_WRAPPER: "OFF" });
    await run`cusan-clang++ main.cpp solver.cu -o program`;
    expect(await isInstrumented(join(folder, "program"))).toBe(false);
    expect((await run({ env: await standInEnv() })`./program`).stderr).toBe("");
  });

  test.each([
    ["-arch=sm_90", "--cuda-gpu-arch"],
    ["-gencode arch=compute_90,code=sm_90", "--cuda-gpu-arch"],
    ["-Xcompiler -fPIC", "directly"],
    ["-rdc=true", "-fgpu-rdc"],
    ["-lineinfo", "Leave it out"],
    ["--expt-relaxed-constexpr", "Leave it out"],
    ["-use_fast_math", "-ffast-math"],
  ])("say what to write for nvcc's %s, and that no rebuild is needed", async (flags, advice) => {
    const compiling = workspace().run`cusan-clang++ ${flags.split(" ")} -c solver.cu`;
    await expect(compiling).rejects.toThrow(new RegExp(`a flag of nvcc.*${advice}.*raceboard run .*--kernels exact`));
  });

  test("say what to do about CUDA_SEPARABLE_COMPILATION", async () => {
    const { run } = workspace();
    await run("cmake", [...CMAKE, "-DCMAKE_CUDA_SEPARABLE_COMPILATION=ON"]);
    await expect(run`cmake --build build`).rejects.toThrow(/SEPARABLE_COMPILATION.*Turn it off.*keep your nvcc build/);
  });

  test("leave ptxas a stack that it can size, for a tile of several warps at -O0", async () => {
    const source = join(import.meta.dirname, "../programs/kernels/groups-wide-tile-unoptimized.cu");
    const flags = ["-std=c++20", "-O0", "--cuda-gpu-arch=sm_90", "--cuda-device-only", "-Xcuda-ptxas", "-v"];
    const { stderr } = await workspace().run`cusan-clang++ ${flags} ${`-I${join(source, "../..")}`} -c ${source}`;
    expect(stderr).toContain("bytes cumulative stack size");
    expect(stderr).not.toContain("cannot be statically determined");
  });

  test("answer questions as clang does", async () => {
    expect((await workspace().run`cusan-clang --version`).stdout).toContain("clang version");
  });

  test("say what is missing or cannot work", async () => {
    const { folder, run } = workspace();
    await expect(run({ env: { CUDA_HOME: folder } })`cusan-clang++ -c solver.cu`).rejects.toThrow("cuda-nvcc-impl");
    await run`mkdir bin include`;
    writeFileSync(join(folder, "bin", "ptxas"), "", { mode: 0o755 });
    writeFileSync(join(folder, "include", "cuda_runtime_api.h"), "#define CUDART_VERSION 11080");
    await expect(run({ env: { CUDA_HOME: folder } })`cusan-clang++ main.o`).rejects.toThrow("is another version");
    await expect(run`cusan-clang++ -static main.cpp`).rejects.toThrow("cannot be linked with -static");
    await run`sh -c ${'ln -s "$(command -v bash)" "$(command -v readlink)" "$(command -v cusan-clang)" .'}`;
    const bare = run({ env: { PATH: folder, CUSAN_LLVM_BIN: folder } });
    await expect(bare`./cusan-clang --version`).rejects.toThrow(/apt-get install clang-\d+/);
  });
});

describeWith(["clang", "CUDA", "OpenMP"], "a program with OpenMP", () => {
  test("has its own races reported, and none that OpenMP orders", async () => {
    await toolchain();
    const env = await standInEnv();
    const { run } = workspace();
    await run`cusan-clang++ -O1 -fopenmp openmp.cpp -o program`;
    expect(await run({ env })`./program`).toMatchObject({ stdout: "999001", stderr: "" });
    const { stderr } = await run({ env, reject: false })`./program race`;
    expect(stderr.match(/^SUMMARY.*/gm)).toEqual([expect.stringMatching(/data race .*openmp.cpp:13/)]);
  });
});
