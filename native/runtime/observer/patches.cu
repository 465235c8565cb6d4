// What a patched kernel calls at each access to global memory. The signatures are the Sanitizer API's.
#include <sanitizer_patching.h>

#include "runtime/observer/table.h"

namespace {

using namespace cusan::observer;

/// Past this many occupied slots in a row, the table counts as full.
constexpr uint32_t kLongestProbe = 256;

/// The slot that holds `key`, or `kSlots` if there is no room for it. `taken` says that this call put it there.
__device__ __forceinline__ uint32_t slotFor(unsigned long long* keys, unsigned long long key, bool& taken) {
  auto slot = static_cast<uint32_t>((key * 0x9E3779B97F4A7C15ULL) >> (64 - kSlotBits));
  for (uint32_t probe = 0; probe < kLongestProbe; ++probe, slot = (slot + 1) % kSlots) {
    unsigned long long found = keys[slot];
    if (found == 0) found = atomicCAS(&keys[slot], 0, key);
    taken = found == 0;
    if (taken || found == key) return slot;
  }
  return kSlots;
}

__device__ __forceinline__ uint32_t* bitmapFor(Table& table, unsigned long long key, uint64_t pc) {
  bool taken = false;
  const uint32_t slot = slotFor(table.keys, key, taken);
  if (taken) table.pcs[slot] = pc;
  return slot < kSlots ? table.bits[slot] : nullptr;
}

/// False if there is no room there either.
__device__ __forceinline__ bool spill(Table& table, uint64_t kind, uint64_t address, uint32_t size) {
  bool taken = false;
  const uint32_t slot = slotFor(table.spillKeys, (address >> kSpillBits) << 19 | kind, taken);
  if (slot == kSlots) return false;
  const auto offset = static_cast<uint32_t>(address % (1U << kSpillBits));
  const uint32_t down = (1U << kSpillBits) - offset;
  if (table.spillDown[slot] < down) atomicMax(&table.spillDown[slot], down);
  if (table.spillUp[slot] < offset + size) atomicMax(&table.spillUp[slot], offset + size);
  return true;
}

/// The row of the running launch, or null if it is not watched.
__device__ __forceinline__ uint8_t* rowOf(void* data) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(data) % kTableAlignment;
  if (offset != uintptr_t{kByGrid} * kFlags) return static_cast<uint8_t*>(data);
  Table& table = *reinterpret_cast<Table*>(static_cast<char*>(data) - offset);
  uint64_t grid = 0;
  asm("mov.u64 %0, %%gridid;" : "=l"(grid));
  const uint16_t tag = __ldg(table.tagOfGrid + (grid % kGrids));
  if (tag == kUnknownGrid) table.flags[kByGrid][kOverflowed] = 1;
  return tag < kUnwatchedGrid ? table.flags[tag] : nullptr;
}

__device__ __forceinline__ SanitizerPatchResult note(void* data, uint64_t pc, uint64_t address, uint32_t size,
                                                     Use use) {
  uint8_t* row = rowOf(data);
  if (row == nullptr) return SANITIZER_PATCH_SUCCESS;
  const uintptr_t offset = reinterpret_cast<uintptr_t>(row) % kTableAlignment;
  Table& table = *reinterpret_cast<Table*>(row - offset);
  const uint32_t wide = (address | size) % 4 == 0 ? 1 : 0;
  const uint64_t kind = (offset / kFlags) << 3 | use << 1 | wide;
  const uint64_t end = (address + size) >> (2 * wide);
  for (uint64_t bit = address >> (2 * wide); bit < end;) {
    const uint32_t first = bit % 32;
    const auto count = static_cast<uint32_t>(end - bit < 32 - first ? end - bit : 32 - first);
    const uint32_t mask = (0xFFFFFFFFU >> (32 - count)) << first;
    uint32_t* bitmap = bitmapFor(table, (bit >> kChunkBits) << 19 | kind, pc);
    if (bitmap == nullptr) {
      row[kSpilled] = 1;
      if (!spill(table, kind, address, size)) row[kOverflowed] = 1;
      break;
    }
    uint32_t* word = bitmap + ((bit / 32) % kWords);
    if ((*word & mask) != mask) atomicOr(word, mask);
    bit += count;
  }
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
  return note(row, pc, reinterpret_cast<uint64_t>(address), size, writes ? written : kRead);
}

/// A cp.async that only fills with zeros has no source.
CUSAN_PATCH cusanAsyncCopy(void* row, uint64_t pc, void* from, uint32_t, uint32_t size) {
  return from == nullptr ? SANITIZER_PATCH_SUCCESS : note(row, pc, reinterpret_cast<uint64_t>(from), size, kRead);
}

CUSAN_PATCH cusanBulkLoad(void* row, uint64_t pc, uint64_t from, uint32_t, uint32_t, uint32_t blocksAndMask, uint32_t) {
  return note(row, pc, from, (blocksAndMask & 0xFFFF) * kBulkBlock, kRead);
}

CUSAN_PATCH cusanBulkStore(void* row, uint64_t pc, uint64_t to, uint32_t, uint32_t blocks) {
  return note(row, pc, to, blocks * kBulkBlock, kWrite);
}

CUSAN_PATCH cusanBulkReduction(void* row, uint64_t pc, uint64_t to, uint32_t, uint32_t blocks) {
  return note(row, pc, to, blocks * kBulkBlock, kAtomic);
}

CUSAN_PATCH cusanCopyBarrier(void* row, uint64_t, void*, uint32_t, uint32_t) {
  if (uint8_t* own = rowOf(row)) own[kUsedCopyBarrier] = 1;
  return SANITIZER_PATCH_SUCCESS;
}
