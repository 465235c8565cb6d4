// How a kernel notes an access in the table, whether a patch or a probe tells it to.
#pragma once

#include "runtime/observer/table.h"

namespace cusan::observer {

/// Past this many occupied slots in a row, the table counts as full.
inline constexpr uint32_t kLongestProbe = 256;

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

__device__ __forceinline__ uint16_t tagOfOwnGrid(const Table& table) {
  uint64_t grid = 0;
  asm("mov.u64 %0, %%gridid;" : "=l"(grid));
  return __ldg(table.tagOfGrid + (grid % kGrids));
}

__device__ __forceinline__ void note(uint8_t* row, uint64_t pc, uint64_t address, uint32_t size, Use use) {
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
}

}  // namespace cusan::observer
