// Does what its arguments name, as PyTorch or cuFFT would. It is built into a library of their name, `main` too.
#include <cuda.h>

#include <array>
#include <cstdint>
#include <string_view>

constexpr size_t kBytes = 4096;

/// CuSan stands in for it.
void reportMemory(CUdeviceptr start, int64_t change, size_t allocated, size_t reserved,
                  uint16_t device) __asm__("_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE");

namespace at {

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage): PyTorch exports these names.
void empty_cuda(CUevent event) { cuEventQuery(event); }
void empty_cpu(CUevent event) { cuEventQuery(event); }

struct CUDAGraph {
  static void capture_begin(CUdeviceptr seed, CUstream stream);
};
void CUDAGraph::capture_begin(CUdeviceptr seed, CUstream stream) { cuMemsetD8Async(seed, 0, kBytes, stream); }
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

}  // namespace at

static void pollFromDepth(CUevent event, int depth) {
  depth > 0 ? pollFromDepth(event, depth - 1) : void(cuEventQuery(event));
}

int main(int, char** argv) {
  const std::string_view first = argv[1];
  const std::string_view second = argv[2];
  CUcontext context = nullptr;
  CUstream earlier = nullptr;
  CUstream later = nullptr;
  CUevent event = nullptr;
  CUdeviceptr tensor = 0;
  CUdeviceptr other = 0;
  void* pinned = nullptr;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  cuStreamCreate(&earlier, CU_STREAM_NON_BLOCKING);
  cuStreamCreate(&later, CU_STREAM_NON_BLOCKING);
  cuEventCreate(&event, 0);
  cuMemAlloc(&tensor, kBytes);
  cuMemAlloc(&other, kBytes);
  cuMemHostAlloc(&pinned, kBytes, 0);
  reportMemory(tensor, kBytes, 0, 0, 1);

  if (first == "capture") {
    at::CUDAGraph::capture_begin(tensor, earlier);
  } else if (first == "table") {
    cuMemcpyHtoD(tensor = other, std::array<char, kBytes>().data(), kBytes);
  } else if (first == "green") {
    // The digits of the last argument name the contexts that record and wait.
    const auto green = [](char digit) { return reinterpret_cast<CUgreenCtx>(static_cast<uintptr_t>(digit)); };
    cuGreenCtxStreamCreate(&earlier, green('1'), CU_STREAM_NON_BLOCKING, 0);
    cuGreenCtxStreamCreate(&later, green('2'), CU_STREAM_NON_BLOCKING, 0);
    cuMemsetD8Async(tensor, 0, kBytes, earlier);
    cuGreenCtxRecordEvent(green(argv[3][0]), event);
    cuGreenCtxWaitEvent(green(argv[3][1]), event);
  } else if (first == "launch") {
    CUlibrary library = nullptr;
    CUkernel kernel = nullptr;
    cuLibraryLoadData(&library, ".version 8.0", nullptr, nullptr, 0, nullptr, nullptr, 0);
    cuLibraryGetKernel(&kernel, library, argv[3]);
    cuLaunchKernel(reinterpret_cast<CUfunction>(kernel), 1, 1, 1, 1, 1, 1, 0, earlier, nullptr, nullptr);
  } else {
    cuMemcpyDtoHAsync(pinned, tensor, kBytes, earlier);
    cuEventRecord(event, earlier);
  }
  if (first == "device-pool") at::empty_cuda(event);
  if (first == "pinned-pool") at::empty_cpu(event);
  if (first == "deep") pollFromDepth(event, 1);
  if (first == "program") cuEventQuery(event);

  if (second == "new-tensor") reportMemory(tensor, kBytes, 0, 0, 1);
  if (second.ends_with("tensor")) cuMemsetD8Async(tensor, 0, kBytes, later);
  if (second == "pinned") cuMemcpyHtoDAsync(other, pinned, kBytes, later);
  if (second == "host") *static_cast<volatile char*>(pinned) = 1;
  return cuCtxSynchronize();
}
