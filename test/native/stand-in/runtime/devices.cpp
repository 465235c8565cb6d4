// Finding the driver, and its devices and errors.
#include <dlfcn.h>

#include <algorithm>
#include <utility>

#include "runtime.h"

void* lookUp(const char* name, int version) {
  static const auto find = [] {
    const auto first =
        reinterpret_cast<PFN_cuGetProcAddress_v12000>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2"));
    void* function = nullptr;
    first("cuInit", &function, 2000, 0, nullptr);
    reinterpret_cast<PFN_cuInit_v2000>(function)(0);
    first("cuGetProcAddress", &function, 12000, 0, nullptr);
    return reinterpret_cast<PFN_cuGetProcAddress_v12000>(function);
  }();
  constexpr int kFirstPerThread = 7000;
  void* function = nullptr;
  find(name, &function, isPerThread ? std::max(version, kFirstPerThread) : version,
       isPerThread ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM : CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
  return function;
}

CUcontext primaryContextOf(int device) {
  CUcontext primary = nullptr;
  DRIVER(cuDevicePrimaryCtxRetain, 7000)(&primary, device);
  return primary;
}

CUcontext context() {
  CUcontext current = nullptr;
  DRIVER(cuCtxGetCurrent, 4000)(&current);
  if (current == nullptr) DRIVER(cuCtxSetCurrent, 4000)(current = primaryContextOf(0));
  return current;
}

static CUdevice currentDevice() {
  CUdevice device = 0;
  DRIVER(cuCtxGetDevice, 13000)(&device, context());
  return device;
}

// clang-format off
DEFINE(cudaSetDevice, (int device), DRIVER(cuCtxSetCurrent, 4000)(primaryContextOf(device)))
DEFINE(cudaGetDevice, (int* device), (*device = currentDevice(), cudaSuccess))
DEFINE(cudaGetDeviceCount, (int* count), DRIVER(cuDeviceGetCount, 2000)(count))
DEFINE(cudaDeviceSynchronize, (), DRIVER(cuCtxSynchronize, 13000)(context()))
DEFINE(cudaDeviceReset, (), DRIVER(cuDevicePrimaryCtxReset, 11000)(currentDevice()))
// clang-format on

cudaError_t cudaPeekAtLastError() { return lastError; }
cudaError_t cudaGetLastError() { return std::exchange(lastError, cudaSuccess); }
const char* cudaGetErrorString(cudaError_t error) { return error == cudaSuccess ? "no error" : "the stand-in refused"; }
