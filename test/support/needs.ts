import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe } from "vitest";

/** The first of `names` on PATH or in `folders`. */
export function findProgram(names: string[], folders: string[] = []) {
  const places = [...(process.env.PATH ?? "").split(delimiter), ...folders];
  return names.flatMap((name) => places.map((place) => join(place, name))).find((path) => existsSync(path));
}

const postgresFolders = existsSync("/usr/lib/postgresql")
  ? readdirSync("/usr/lib/postgresql").map((version) => `/usr/lib/postgresql/${version}/bin`)
  : [];

/** The flags with which `unshare` lets any user mount, where the kernel allows it. */
export const MOUNT_PRIVATELY = ["--map-root-user", "--mount"];

export const WHOLE_BROWSER = findProgram(["chromium", "chromium-browser", "google-chrome"]);

/** What tests may need beyond Node: where it is, if anywhere, and the command that installs it. */
export const NEEDS = {
  "g++": { path: findProgram(["g++"]), install: "apt-get install g++ make python3" },
  clang: {
    path: findProgram(["clang++-22", "clang++-19"]),
    install: "apt-get install clang-22 clang-tools-22 llvm-22-dev libclang-rt-22-dev libzstd-dev cmake",
  },
  CUDA: {
    path: findProgram(["ptxas"], [`${process.env.CUDA_HOME ?? "/usr/local/cuda"}/bin`]),
    install: "micromamba install -c conda-forge cuda-version=13.0 cuda-nvcc-impl cuda-nvtx-dev",
  },
  GoogleTest: { path: ["/usr/include/gtest/gtest.h"].find(existsSync), install: "apt-get install g++ libgtest-dev" },
  Catch2: { path: ["/usr/include/catch2/catch.hpp"].find(existsSync), install: "apt-get install g++ catch2" },
  "Catch2 3": {
    path: [join(import.meta.dirname, "../../build/catch2")].find((folder) => existsSync(join(folder, "include"))),
    install: "micromamba create -p build/catch2 -c conda-forge catch2=3",
  },
  pytest: { path: findProgram(["pytest-3"]), install: "apt-get install python3-pytest python3-pytest-xdist" },
  OpenMP: { path: ["/usr/lib/llvm-22/lib/libarcher.so"].find(existsSync), install: "apt-get install libomp-22-dev" },
  gdb: { path: findProgram(["gdb"]), install: "apt-get install gdb" },
  "LLVM 19": {
    path: findProgram(["clang++-19"]) && findProgram(["llvm-config-19"]),
    install: "apt-get install clang-19 clang-tools-19 llvm-19-dev libclang-rt-19-dev",
  },
  "CUDA 12": {
    path: [join(import.meta.dirname, "../../build/cuda-12/bin/ptxas")].find(existsSync),
    install: "micromamba create -p build/cuda-12 -c conda-forge cuda-version=12.4 cuda-nvcc-impl",
  },
  Chromium: {
    // The same engine without the browser's own windows, which are half of a test's time.
    path: process.env.CHROMIUM ?? findProgram(["chromium-headless-shell"]) ?? WHOLE_BROWSER,
    install: "apt-get install chromium-headless-shell",
  },
  PostgreSQL: { path: findProgram(["initdb"], postgresFolders), install: "apt-get install postgresql" },
  tmpfs: {
    get path() {
      const { status } = spawnSync("unshare", [...MOUNT_PRIVATELY, "mount", "-t", "tmpfs", "none", "/tmp"]);
      return status === 0 ? findProgram(["unshare"]) : undefined;
    },
    install: "apt-get install util-linux mount, on a Linux that allows user namespaces",
  },
  CMake: { path: findProgram(["cmake"]), install: "apt-get install cmake" },
  Slurm: {
    path: ["munged", "sbatch", "slurmd", "ip"].every((name) => findProgram([name], ["/usr/sbin"]))
      ? findProgram(["slurmctld"], ["/usr/sbin"])
      : undefined,
    install: "apt-get install slurmctld slurmd slurm-client munge iproute2",
  },
  ShellCheck: { path: findProgram(["shellcheck"]), install: "apt-get install shellcheck" },
  MPI: { path: findProgram(["mpicc"]), install: "apt-get install libopenmpi-dev openmpi-bin" },
};

/**
 * A suite that is skipped by name where something that it needs is absent.
 * With RACEBOARD_TEST_NO_SKIP set, as in CI, the absence is an error.
 */
export function describeWith(needs: (keyof typeof NEEDS)[], name: string, suite: () => void) {
  const missing = needs.filter((need) => !NEEDS[need].path);
  if (missing.length === 0) return describe(name, suite);
  const why = missing.map((need) => `needs ${need} (${NEEDS[need].install})`).join("; ");
  if (process.env.RACEBOARD_TEST_NO_SKIP) throw new Error(`"${name}" ${why}`);
  process.stderr.write(`Skipped "${name}": ${why}\n`);
  return describe.skip(`${name}: ${why}`, suite);
}
