// Which bytes libCusanInitcheck.so tells initcheck of. test/gpu/suites.js runs it under the real tool.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { findBuildTools, headersOf } from "@/agent/run/cusan/build-tools";
import { describeWith } from "@/test/support/needs";
import { scratchFolder } from "../harness/run";

const ROOT = join(import.meta.dirname, "../../..");

const PROGRAM = `
from ctypes import *
cuda = CDLL("libcuda.so.1")
words = lambda *all: map(c_size_t, all)
def product(handle): cuda.cublasSgemm_v2(*words(handle, 0, 0, 3, 2, 5, 0, 0x10000, 3, 0x10100, 5, 0, 0x10200, 8))
product(1)
product(0)
found = c_void_p()
cuda.cuGetProcAddress_v2(b"cuTensorMapEncodeTiled", byref(found), 13000, *words(0, 0))
for start in (0x10f00, 0x20000):
    CFUNCTYPE(c_int)(found.value)(*words(0, 0, 1, start), byref(c_uint64(1000)), None)
`;

describeWith(["g++", "CUDA"], "the library for initcheck", () => {
  test("marks a product's result and a map's tensor, but no operand, gap, refused call or foreign byte", async () => {
    const { cuda = "" } = await findBuildTools({ command: [], environment: process.env });
    const [out, folder] = ["build/initcheck", scratchFolder()];
    const [driver, marked] = [join(folder, "libcuda.so.1"), join(folder, "marked")];
    const make = ["-s", "-f", "native/preload.mk", `OUT=${out}`, `CUDA_HOME=${cuda}`, "CXXFLAGS=-O0", "initcheck"];
    const source = join(import.meta.dirname, "stand_in.cpp");
    await execa("make", make, { cwd: ROOT });
    await execa("g++", ["-std=c++20", "-shared", "-fPIC", "-isystem", headersOf(cuda)!, source, "-o", driver]);

    const LD_PRELOAD = join(ROOT, out, "libCusanInitcheck.so");
    const env = { LD_PRELOAD, LD_LIBRARY_PATH: folder, NVTX_INJECTION64_PATH: driver, CUSAN_MARKED: marked };
    const { stdout } = await execa("python3", ["-c", PROGRAM], { env });
    expect(stdout.split("\n")).toEqual([
      "12 bytes at 0x10200 on 77",
      "12 bytes at 0x10220 on 77",
      "256 bytes at 0x10f00 on 0",
    ]);
    expect(existsSync(marked)).toBe(true);
  }, 300_000);
});
