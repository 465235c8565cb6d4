// What a patched kernel calls at each access to global memory. The signatures are the Sanitizer API's.
#include <sanitizer_patching.h>

#include "runtime/observer/notes.h"

namespace {

using namespace cusan::observer;

/// The row of the running launch, or null if it is not watched.
__device__ __forceinline__ uint8_t* rowOf(void* data) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(data) % kTableAlignment;
  if (offset != uintptr_t{kByGrid} * kFlags) return static_cast<uint8_t*>(data);
  Table& table = *reinterpret_cast<Table*>(static_cast<char*>(data) - offset);
  const uint16_t tag = tagOfOwnGrid(table);
  if (tag == kUnknownGrid) table.flags[kByGrid][kOverflowed] = 1;
  return tag < kUnwatchedGrid ? table.flags[tag] : nullptr;
}

__device__ __forceinline__ SanitizerPatchResult noteFor(void* data, uint64_t pc, uint64_t address, uint32_t size,
                                                        Use use) {
  if (uint8_t* row = rowOf(data)) note(row, pc, address, size, use);
  return SANITIZER_PATCH_SUCCESS;
}

constexpr uint32_t kBulkBlock = 16;

}  // namespace

#define CUSAN_PATCH extern "C" __device__ __noinline__ SanitizerPatchResult

CUSAN_PATCH cusanAccess(void* row, uint64_t pc, void* address, uint32_t size, uint32_t flags, const void*) {
  if ((flags & SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH) != 0) return SANITIZER_PATCH_SUCCESS;
  const bool reads = (flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) != 0;
  const bool writes = (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0;
  const Use written = reads ? kAtomic : kWrite;
  return noteFor(row, pc, reinterpret_cast<uint64_t>(address), size, writes ? written : kRead);
}

/// A cp.async that only fills with zeros has no source.
CUSAN_PATCH cusanAsyncCopy(void* row, uint64_t pc, void* from, uint32_t, uint32_t size) {
  return from == nullptr ? SANITIZER_PATCH_SUCCESS : noteFor(row, pc, reinterpret_cast<uint64_t>(from), size, kRead);
}

CUSAN_PATCH cusanBulkLoad(void* row, uint64_t pc, uint64_t from, uint32_t, uint32_t, uint32_t blocksAndMask, uint32_t) {
  return noteFor(row, pc, from, (blocksAndMask & 0xFFFF) * kBulkBlock, kRead);
}

CUSAN_PATCH cusanBulkStore(void* row, uint64_t pc, uint64_t to, uint32_t, uint32_t blocks) {
  return noteFor(row, pc, to, blocks * kBulkBlock, kWrite);
}

CUSAN_PATCH cusanBulkReduction(void* row, uint64_t pc, uint64_t to, uint32_t, uint32_t blocks) {
  return noteFor(row, pc, to, blocks * kBulkBlock, kAtomic);
}

CUSAN_PATCH cusanCopyBarrier(void* row, uint64_t, void*, uint32_t, uint32_t) {
  if (uint8_t* own = rowOf(row)) own[kUsedCopyBarrier] = 1;
  return SANITIZER_PATCH_SUCCESS;
}
