// Kernel launches, and the calls by which the compiler's start-up code registers kernels and variables.
#include "runtime/cuda/wrap.h"
#include "runtime/probes/session.h"

using cusan::Context;
using cusan::launchOf;

namespace {

void launchConfigured(const Context& cusan, const cudaLaunchConfig_t& config, const void* stub, void** arguments) {
  const auto stream = cusan.stream(config.stream);
  cusan->launch(cusan.origin, stream, launchOf(stub, config.gridDim, config.blockDim, arguments));
  for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    if (attribute.id != cudaLaunchAttributeProgrammaticEvent) continue;
    cusan->recordEvent(attribute.val.programmaticEvent.event, stream);
  }
}

}  // namespace

// clang-format off
#define CUSAN_WRAP_LAUNCH(name)                                                                                  \
  CUSAN_WRAP_TWINS(name, _ptsz,                                                                                  \
                   (const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t stream), \
                   (stub, grid, block, arguments, shared, stream),                                               \
                   cusan->launch(cusan.origin, cusan.stream(stream), launchOf(stub, grid, block, arguments)))

CUSAN_WRAP_LAUNCH(cudaLaunchKernel)
CUSAN_WRAP_LAUNCH(cudaLaunchCooperativeKernel)
#if CUDART_VERSION >= 13000
// What nvcc makes of <<<>>>. It passes a handle for the stub, which no kernel is known by.
CUSAN_WRAP_LAUNCH(__cudaLaunchKernel)
#endif
CUSAN_WRAP_TWINS(cudaLaunchKernelExC, _ptsz, (const cudaLaunchConfig_t* config, const void* stub, void** arguments),
                 (config, stub, arguments), launchConfigured(cusan, *config, stub, arguments))
CUSAN_WRAP(cudaGetSymbolAddress, (void** address, const void* symbol), (address, symbol),
           cusan->variables().find(symbol))
// clang-format on

extern "C" {

void** __real___cudaRegisterFatBinary(void* registration);
void** __wrap___cudaRegisterFatBinary(void* registration) {
  cusan::Call call;
  void** module = __real___cudaRegisterFatBinary(registration);
  call.detector().kernels().addModule(static_cast<const void*>(module), registration);
  cusan::probes::addModule(static_cast<const void*>(module), registration, cusan::probes::cudart());
  return module;
}

void __real___cudaRegisterFunction(void** module, const char* stub, char* function, const char* name, int threadLimit,
                                   uint3* thread, uint3* block, dim3* blockSize, dim3* gridSize, int* warpSize);
void __wrap___cudaRegisterFunction(void** module, const char* stub, char* function, const char* name, int threadLimit,
                                   uint3* thread, uint3* block, dim3* blockSize, dim3* gridSize, int* warpSize) {
  cusan::Call call;
  __real___cudaRegisterFunction(module, stub, function, name, threadLimit, thread, block, blockSize, gridSize,
                                warpSize);
  call.detector().kernels().addFunction(static_cast<const void*>(module), stub, name);
  cusan::probes::addKernel(static_cast<const void*>(module), stub);
}

void __real___cudaRegisterVar(void** module, char* symbol, char* address, const char* name, int external, size_t size,
                              int constant, int global);
void __wrap___cudaRegisterVar(void** module, char* symbol, char* address, const char* name, int external, size_t size,
                              int constant, int global) {
  cusan::Call call;
  __real___cudaRegisterVar(module, symbol, address, name, external, size, constant, global);
  const auto locate = [](const void* variable) -> const void* {
    void* found = nullptr;
    return cusan::succeedsQuietly([&] { return __real_cudaGetSymbolAddress(&found, variable); }) ? found : nullptr;
  };
  call.detector().variables().add(static_cast<const void*>(module), symbol, name, size, locate);
}
}
