// A CUDA runtime over the stand-in driver, loaded in place of libcudart, which accepts none but NVIDIA's. It finds the
// driver's functions as the real one does, and makes the calls that the real one makes.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

/// Whether the running call is one whose null stream is the thread's own.
inline thread_local bool isPerThread = false;
inline thread_local cudaError_t lastError = cudaSuccess;

void* lookUp(const char* name, int version);

/// The current context, once the current device's primary one stands in for none.
CUcontext context();
CUcontext primaryContextOf(int device);

CUkernel kernelOf(const void* hostStub);
CUdeviceptr variableOf(const void* symbol);
CUDA_MEMCPY3D describeBox(const cudaMemcpy3DParms& box);

inline CUdeviceptr addressOf(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

/// The two APIs number alike the errors that the stand-in returns.
inline cudaError_t conclude(int result) {
  const auto error = static_cast<cudaError_t>(result);
  if (error != cudaSuccess && error != cudaErrorNotReady) lastError = error;
  return error;
}

#define DRIVER(name, version)                                   \
  [] {                                                          \
    static void* found[2];                                      \
    void*& function = found[isPerThread ? 1 : 0];               \
    if (function == nullptr) function = lookUp(#name, version); \
    return reinterpret_cast<PFN_##name##_v##version>(function); \
  }()

#define DEFINE_AS(perThread, name, parameters, ...) \
  extern "C" cudaError_t name parameters {          \
    isPerThread = perThread;                        \
    context();                                      \
    return conclude(__VA_ARGS__);                   \
  }
#define DEFINE(name, parameters, ...) DEFINE_AS(false, name, parameters, __VA_ARGS__)
#define DEFINE_TWINS(name, suffix, parameters, ...) \
  DEFINE_AS(false, name, parameters, __VA_ARGS__) DEFINE_AS(true, name##suffix, parameters, __VA_ARGS__)
