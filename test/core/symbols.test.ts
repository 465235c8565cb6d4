import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sentenceOf } from "@/core/identity/describe";
import { libraryOf } from "@/core/identity/frames";
import { readFrame } from "@/core/readers/common/sanitizer-frames";
import { shellQuote } from "@/core/base/shell";
import { baseName, shortenSymbol } from "@/core/base/symbols";
import { fixture, read } from "./logs";

test.each([
  ["put(int *, int, int)", "put"],
  ["_Z3putPiii", "put"],
  ["_ZL6hiddenPi", "hidden"],
  ["void gather<float>(const T1 *, T1 *, int)", "gather"],
  ["_Z6gatherIfEvPKT_PS0_i", "gather"],
  ["_ZN3cub17CUB_200200_800_NS5BlockI6__halfLi256ELNS0_4ModeE2EE6ReduceEv", "Reduce"],
  ["_ZNK4GridIdLm3EEixEm", "operator[]"],
  ["float &Grid<float>::operator []<unsigned int>(T1) const", "operator[]"],
  ["bool operator< <int>(A<int>, A<int>)", "operator<"],
  ["_ZZ4mainENKUliE_clEi", "operator()"],
  ["main::{lambda(int)#1}::operator()(int) const", "operator()"],
  ["main::[lambda(int) (instance 1)]::operator ()(int) const", "operator()"],
  ["_ZN4PoolC2Ev", "Pool"],
  ["(anonymous namespace)::step(int)", "step"],
  ["operator new(unsigned long)", "operator new"],
  ["cudaError cub::DeviceReduce::Max<__half*, int> [clone .isra.0]", "Max"],
  ["__main__::sweep[abi:v1,aa11](Array<float, (int)1>)", "sweep"],
  ["tile_kernel_0d1d2d3de4de5c", "tile_kernel"],
  ["layer_01", "layer_01"],
  ["julia_vadd_4821", "vadd"],
  ["solve._omp_fn.3", "solve"],
  ["solve$_omp_fn$0", "solve"],
  ["solve.omp_outlined_debug__.7", "solve"],
  [".omp_outlined..12", "omp_outlined"],
  ["nvkernel_solve_F1L23_2", "solve"],
  ["cudapy::__main__::sweep$241(__int64)", "sweep"],
  ["<module>", "<module>"],
])("%s is named %s", (symbol, name) => {
  expect(baseName(symbol)).toBe(name);
});

test("a long template is shortened", () => {
  const symbol = "void cub::CUB_200200_800_NS::Agent<cub::Policy<(int)256, (int)16>, __half *>::Consume(int)";
  expect(shortenSymbol(symbol)).toBe("void cub::Agent<…>::Consume(int)");
});

test.each([
  [{ file: "/proj/include/cuda/kernels.cuh", function: "cuda::blur(float *)" }, null],
  [{ file: "/usr/src/app/main.cu", function: "cudaHelper()" }, null],
  [{ file: "/proj/build/_deps/cccl-src/cub/cub/block/block_reduce.cuh", function: "Reduce" }, "CUB"],
  [{ file: "for_each.h", function: "void thrust::THRUST_200200_800_NS::for_each(T1)" }, "Thrust"],
  [{ file: "sm_30_intrinsics.hpp", function: "__syncwarp(unsigned int)" }, "CUDA"],
  [{ file: null, function: "memcpy", module: "app" }, "system"],
  [{ file: "typeobject.c", function: "slot_tp_call", module: "python" }, "Python"],
  [{ file: "enqueue.cc", function: "ncclLaunchKernel", module: "libnccl.so.2" }, "CUDA"],
  [{ file: "/home/u/jl/src/interpreter.c", function: "do_call", module: "/lib/libjulia-internal.so.1" }, "Julia"],
  [{ file: "D:\\a\\src\\vctools\\crt\\vcstartup\\exe_common.inl", function: "invoke_main" }, "system"],
  [{ file: "/opt/kk/include/Kokkos_View.hpp", function: "operator()" }, "Kokkos"],
  [{ file: "tsan_interceptors_posix.cpp", function: "pthread_create" }, "sanitizer"],
  [{ file: "/proj/test/tsan_test.cpp", function: "worker" }, null],
  [{ file: "/proj/src/mma.h", function: "load_tile" }, null],
])("%j belongs to %s", (frame, library) => {
  expect(libraryOf({ line: 1, ...frame })).toBe(library);
});

test.each([
  [
    "main /a/b.c:6:3 (app+0x125b) (BuildId: 63ab)",
    { function: "main", file: "/a/b.c", line: 6, column: 3, pc: "0x125b", buildId: "63ab" },
  ],
  [
    "A::f(int, char) const /my code/b.cc:7 (app+0x1)",
    { function: "A::f(int, char) const", file: "/my code/b.cc", line: 7 },
  ],
  ["void f<int, 2>() src/b.cc:7 (app+0x1)", { function: "void f<int, 2>()", file: "src/b.cc" }],
  ["operator new(unsigned long) <null> (libtsan.so.2+0x1)", { function: "operator new(unsigned long)", file: null }],
  ["main ??:? (app+0x1)", { function: "main", file: null, line: null }],
  ["main b.c:6 (discriminator 2) (app+0x1)", { file: "b.c", line: 6 }],
  ["<null> <null> (app+0xf0b43)", { function: null, file: null, module: "app" }],
])("ThreadSanitizer's frame %s is read", (line, frame) => {
  expect(readFrame(line)).toMatchObject(frame);
});

test.each([
  [
    "recordings/memcheck-overrun.log",
    "Thread (0,0,0) of block (1,0,0) wrote 4 bytes of global memory just past the end of an allocation of 512 bytes.",
  ],
  [
    "recordings/racecheck-analysis.log",
    "A thread wrote shared memory at faults.cu:44, and another thread read the same memory at faults.cu:45, with no barrier between them.",
  ],
  ["recordings/memcheck-api.log", "The call to cudaFree at faults.cu:80 failed with cudaErrorInvalidValue."],
])("%s is told in one sentence", async (name, sentence) => {
  expect(sentenceOf((await read(fixture(name))).reports[0])).toBe(sentence);
});

test("a quoted command line reaches the program as it was", () => {
  const words = fc.sample(fc.string(), { seed: 7, numRuns: 300 });
  const printed = execFileSync("sh", ["-c", shellQuote(["printf", "%s\\n", ...words])], { encoding: "utf8" });
  expect(printed.split("\n").slice(0, -1)).toEqual(words);
});
