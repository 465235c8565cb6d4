#include "runtime/initcheck/marks.h"

#include <cuda.h>
#include <fcntl.h>
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtMemCudaRt.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "runtime/common/driver.h"

namespace cusan::initcheck {
namespace {

/// Empty for an address that CUDA does not know.
Range allocationAt(uintptr_t address) {
  uintptr_t start = 0;
  size_t size = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, 2> values{&start, &size};
  callDriver(CUSAN_DRIVER(cuPointerGetAttributes), static_cast<unsigned>(values.size()), attributes.data(),
             values.data(), address);
  return {start, start + size};
}

std::vector<nvtxMemVirtualRangeDesc_t> rowsOf(const Region& region) {
  // The tool spends a call to the driver on each, so past this many the gaps between them are marked too.
  constexpr size_t kMost = 4096;
  // A tensor map may be larger than its tensor.
  const Range whole = region.hull().within(allocationAt(region.hull().begin));
  const auto describe = [](Range range) {
    return nvtxMemVirtualRangeDesc_t{.size = range.size(), .ptr = reinterpret_cast<void*>(range.begin)};
  };
  std::vector<nvtxMemVirtualRangeDesc_t> rows;
  for (auto row = region.rowFrom(whole.begin); row && row->begin < whole.end; row = region.rowFrom(row->end)) {
    if (rows.size() == kMost) return {describe(whole)};
    rows.push_back(describe(row->within(whole)));
  }
  return rows;
}

void tellAgent() {
  static std::atomic_flag told;
  const char* path = std::getenv("CUSAN_MARKED");
  if (path == nullptr || told.test_and_set()) return;
  const int file = creat(path, S_IRUSR | S_IWUSR);
  if (file >= 0) close(file);
}

}  // namespace

void markWritten(const Region& region, StreamHandle stream) {
  if (region.size() == 0) return;
  const BesideCapture beside;
  const auto rows = rowsOf(region);
  if (rows.empty()) return;
  static auto* const domain = nvtxDomainCreateA("tensor copies");
  const nvtxMemMarkInitializedBatch_t batch{.extCompatID = NVTX_EXT_COMPATID_MEM,
                                            .structSize = sizeof(nvtxMemMarkInitializedBatch_t),
                                            .regionType = NVTX_MEM_TYPE_VIRTUAL_ADDRESS,
                                            .regionDescCount = rows.size(),
                                            .regionDescElementSize = sizeof(nvtxMemVirtualRangeDesc_t),
                                            .regionDescElements = rows.data()};
  auto* const handle = stream > StreamHandle::PerThread ? reinterpret_cast<cudaStream_t>(stream) : nullptr;
  nvtxMemCudaMarkInitialized(domain, handle, stream == StreamHandle::PerThread ? 1 : 0, &batch);
  tellAgent();
}

}  // namespace cusan::initcheck
