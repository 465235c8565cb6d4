// What the kernel detector needs of the cudart that registered a module.
#include <cuda_runtime_api.h>

#include "runtime/probes/session.h"

namespace cusan::probes {
namespace {

void* functionOf(const void* hostStub) {
  cudaFunction_t function = nullptr;
  const bool hadError = cudaPeekAtLastError() != cudaSuccess;
  if (cudaGetFuncBySymbol(&function, hostStub) == cudaSuccess) return function;
  // The program must not see an error that is ours.
  if (!hadError) cudaGetLastError();
  return nullptr;
}

bool launchDidNotFit() {
  const cudaError_t error = cudaPeekAtLastError();
  return error == cudaErrorLaunchOutOfResources || error == cudaErrorCooperativeLaunchTooLarge;
}

}  // namespace

Cudart cudart() { return {functionOf, launchDidNotFit}; }

}  // namespace cusan::probes

extern "C" void __real___cudaUnregisterFatBinary(void** module);
extern "C" void __wrap___cudaUnregisterFatBinary(void** module) {
  cusan::probes::removeModule(static_cast<const void*>(module));
  __real___cudaUnregisterFatBinary(module);
}
