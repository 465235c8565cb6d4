// The driver, cuBLAS and the tool in one library. Its only allocation is 4,096 bytes at 0x10000, and it prints each
// mark.
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtMemCudaRt.h>

#include <cstdio>
#include <span>

namespace {

void mark(nvtxDomainHandle_t, cudaStream_t stream, uint8_t, const nvtxMemMarkInitializedBatch_t* batch) {
  const auto* rows = static_cast<const nvtxMemVirtualRangeDesc_t*>(batch->regionDescElements);
  for (const auto& row : std::span(rows, batch->regionDescCount)) {
    std::printf("%zu bytes at %p on %zu\n", row.size, row.ptr, reinterpret_cast<size_t>(stream));
  }
}

}  // namespace

extern "C" {

[[gnu::visibility("default")]] int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t* module) {
  module->segments[0].functionSlots[NVTX3EXT_CBID_nvtxMemCudaMarkInitialized] = reinterpret_cast<intptr_t>(mark);
  return 1;
}

// Under other names here, since NVTX's header declares the driver's.
int encode() __asm__("cuTensorMapEncodeTiled");
int lookUp(const char*, void** found) __asm__("cuGetProcAddress_v2");
int attributesOf(unsigned, const int*, size_t** values, size_t address) __asm__("cuPointerGetAttributes");

int encode() { return 0; }
int lookUp(const char*, void** found) { return *found = reinterpret_cast<void*>(encode), 0; }
int attributesOf(unsigned, const int*, size_t** values, size_t address) {
  const bool known = address >= 0x10000 && address < 0x11000;
  *values[0] = known ? 0x10000 : 0;
  *values[1] = known ? 0x1000 : 0;
  return 0;
}

int cublasGetStream_v2(void*, size_t* stream) { return *stream = 77, 0; }
int cublasGetPointerMode_v2(void*, int* mode) { return *mode = 0, 0; }
int cublasSgemm_v2(void* handle) { return handle == nullptr ? 1 : 0; }
}
