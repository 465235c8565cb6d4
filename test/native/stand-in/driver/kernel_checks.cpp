// What the detector of races inside kernels needs to prepare a device. As no kernel runs, it would then call any
// program clean, so a test has to ask for it, by setting STAND_IN_PREPARES.
#include <cstdio>
#include <cstdlib>

#include "driver.h"

namespace {

CUresult mapToDevice(CUdeviceptr* onDevice, void* onHost) {
  if (std::getenv("STAND_IN_PREPARES") == nullptr) return CUDA_ERROR_NOT_SUPPORTED;
  return give(onDevice, reinterpret_cast<CUdeviceptr>(onHost));
}

/// This is how the detector tells the device of a dependent launch.
CUresult printValue(cuuint64_t value) {
  std::printf("a stream writes %s\n", value != 0 ? "a key" : "0");
  return CUDA_SUCCESS;
}

constexpr size_t kMemory = size_t{1} << 30;

}  // namespace

// clang-format off
DEFINE(cuMemHostGetDevicePointer_v2, (CUdeviceptr* onDevice, void* onHost, unsigned), mapToDevice(onDevice, onHost))
DEFINE(cuMemGetInfo_v2, (size_t* free, size_t* total), (give(free, kMemory), give(total, kMemory)))
DEFINE(cuStreamWriteValue64_v2, (CUstream, CUdeviceptr, cuuint64_t value, unsigned), printValue(value))
// clang-format on
