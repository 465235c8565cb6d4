// What the compiler registers, loaded at its first use, and launching it.
#include <map>
#include <mutex>

#include "runtime.h"

namespace {

struct Module {
  void* registration;
  CUlibrary library = nullptr;
};

struct Symbol {
  Module* module;
  const char* name;
  CUkernel kernel = nullptr;
};

std::mutex lock;
auto& symbols = *new std::map<const void*, Symbol>;

thread_local cudaLaunchConfig_t configuration;

CUlibrary load(Module& module) {
  if (module.library == nullptr) {
    DRIVER(cuLibraryLoadData, 12000)(&module.library, module.registration, nullptr, nullptr, 0, nullptr, nullptr, 0);
  }
  return module.library;
}

void add(void** module, const void* symbol, const char* name) {
  const std::scoped_lock hold(lock);
  symbols[symbol] = {reinterpret_cast<Module*>(module), name};
}

CUfunction launchable(CUkernel kernel) { return reinterpret_cast<CUfunction>(kernel); }

CUresult launch(CUkernel kernel, dim3 grid, dim3 block, void** arguments, size_t shared, CUstream stream) {
  return DRIVER(cuLaunchKernel, 4000)(launchable(kernel), grid.x, grid.y, grid.z, block.x, block.y, block.z, shared,
                                      stream, arguments, nullptr);
}

CUresult launchConfigured(const cudaLaunchConfig_t& given, CUkernel kernel, void** arguments) {
  const auto [grid, block, shared, stream, attributes, count] = given;
  const CUlaunchConfig config{grid.x,
                              grid.y,
                              grid.z,
                              block.x,
                              block.y,
                              block.z,
                              static_cast<unsigned>(shared),
                              stream,
                              reinterpret_cast<CUlaunchAttribute*>(attributes),
                              count};
  return DRIVER(cuLaunchKernelEx, 11060)(&config, launchable(kernel), arguments, nullptr);
}

}  // namespace

CUkernel kernelOf(const void* hostStub) {
  const std::scoped_lock hold(lock);
  Symbol& symbol = symbols.at(hostStub);
  if (symbol.kernel == nullptr) DRIVER(cuLibraryGetKernel, 12000)(&symbol.kernel, load(*symbol.module), symbol.name);
  return symbol.kernel;
}

CUdeviceptr variableOf(const void* symbol) {
  const std::scoped_lock hold(lock);
  CUdeviceptr address = 0;
  DRIVER(cuLibraryGetGlobal, 12000)(&address, nullptr, load(*symbols.at(symbol).module), symbols.at(symbol).name);
  return address;
}

// clang-format off
DEFINE_TWINS(cudaLaunchKernel, _ptsz, (const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared, CUstream stream),
             launch(kernelOf(stub), grid, block, arguments, shared, stream))
DEFINE_TWINS(__cudaLaunchKernel, _ptsz, (CUkernel kernel, dim3 grid, dim3 block, void** arguments, size_t shared, CUstream stream),
             launch(kernel, grid, block, arguments, shared, stream))
DEFINE_TWINS(cudaLaunchKernelExC, _ptsz, (const cudaLaunchConfig_t* config, const void* stub, void** arguments),
             launchConfigured(*config, kernelOf(stub), arguments))
DEFINE_TWINS(cudaLaunchCooperativeKernel, _ptsz,
             (const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared, CUstream stream),
             DRIVER(cuLaunchCooperativeKernel, 9000)(launchable(kernelOf(stub)), grid.x, grid.y, grid.z, block.x, block.y,
                                                     block.z, shared, stream, arguments))
DEFINE(__cudaGetKernel, (CUkernel* kernel, const void* stub), (*kernel = kernelOf(stub), cudaSuccess))
DEFINE(cudaGetFuncBySymbol, (CUfunction* function, const void* stub), DRIVER(cuKernelGetFunction, 12000)(function, kernelOf(stub)))
DEFINE(cudaFuncGetAttributes, (cudaFuncAttributes* found, const void*), (*found = {}, found->ptxVersion = 90, cudaSuccess))
DEFINE(cudaGetSymbolAddress, (void** address, const void* symbol),
       (*address = reinterpret_cast<void*>(variableOf(symbol)), cudaSuccess))
// clang-format on

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  configuration = {grid, block, shared, stream, nullptr, 0};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, cudaStream_t* stream) {
  *grid = configuration.gridDim;
  *block = configuration.blockDim;
  *shared = configuration.dynamicSmemBytes;
  *stream = configuration.stream;
  return cudaSuccess;
}

void** __cudaRegisterFatBinary(void* registration) { return &(new Module{registration})->registration; }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }

void __cudaRegisterFunction(void** module, const char* stub, char*, const char* name, int, uint3*, uint3*, dim3*, dim3*,
                            int*) {
  add(module, stub, name);
}

void __cudaRegisterVar(void** module, char* symbol, char*, const char* name, int, size_t, int, int) {
  add(module, symbol, name);
}
}
