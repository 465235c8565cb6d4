// Linked into each program and shared library by the wrappers. With the linker's --wrap it sees the calls by which the
// compiler's start-up code registers device code, and so finds the pass's notes. It reaches that module's own cudart.
#include <cuda_runtime_api.h>

#include "runtime/kernels/registration.h"

namespace {

void* functionOf(const void* hostStub) {
  cudaFunction_t function = nullptr;
  const bool hadError = cudaPeekAtLastError() != cudaSuccess;
  if (cudaGetFuncBySymbol(&function, hostStub) == cudaSuccess) return function;
  // The program must not see an error that is ours.
  if (!hadError) cudaGetLastError();
  return nullptr;
}

}  // namespace

extern "C" {

void** __real___cudaRegisterFatBinary(void* registration);
void** __wrap___cudaRegisterFatBinary(void* registration) {
  void** module = __real___cudaRegisterFatBinary(registration);
  __cusan_register_module(static_cast<const void*>(module), registration, functionOf);
  return module;
}

void __real___cudaRegisterFunction(void** module, const char* stub, char* function, const char* name, int threadLimit,
                                   uint3* thread, uint3* block, dim3* blockSize, dim3* gridSize, int* warpSize);
void __wrap___cudaRegisterFunction(void** module, const char* stub, char* function, const char* name, int threadLimit,
                                   uint3* thread, uint3* block, dim3* blockSize, dim3* gridSize, int* warpSize) {
  __real___cudaRegisterFunction(module, stub, function, name, threadLimit, thread, block, blockSize, gridSize,
                                warpSize);
  __cusan_register_kernel(static_cast<const void*>(module), stub);
}

void __real___cudaUnregisterFatBinary(void** module);
void __wrap___cudaUnregisterFatBinary(void** module) {
  __cusan_unregister_module(static_cast<const void*>(module));
  __real___cudaUnregisterFatBinary(module);
}
}
