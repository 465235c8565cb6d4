// Works out the bytes of tensor copies, multicasts and the operands of a `wgmma`.
#pragma once

#include "runtime/device/messages.h"
#include "runtime/device/tilings.h"

namespace cusan::device {

/// False for a map that the host did not see encoded as it now is.
CUSAN_OUT_OF_LINE bool findTiling(const Thread& thread, const void* map, Tiling& found) {
  const uint64_t key = keyOfMap(static_cast<const uint64_t*>(map));
  const Tilings::Set& set = context(thread).tilings->sets[key % Tilings::kSets];
#pragma unroll 1
  for (uint32_t way = 0; way < Tilings::kWays; ++way) {
    if (load(&set.keys[way]) != key) continue;
    found = loadAll(&set.tilings[way]);
    if (load(&set.keys[way]) == key) return true;
  }
  reportLimit(thread, Topic::UnknownTensorMap);
  return false;
}

/// Where a row of a box begins, or 0 if it lies outside the tensor. `corner` is the box's first element.
CUSAN_INLINE uint64_t startOfRow(const Tiling& tiling, const std::array<int32_t, kMostAxes>& corner, uint32_t row) {
  uint64_t address = tiling.start;
#pragma unroll
  for (uint32_t axis = 1; axis < kMostAxes; ++axis) {
    const int64_t index = int64_t{corner[axis]} + (int64_t{row % tiling.counts[axis]} * tiling.steps[axis]);
    if (static_cast<uint64_t>(index) >= tiling.sizes[axis]) return 0;
    address += index * tiling.strides[axis];
    row /= tiling.counts[axis];
  }
  return address;
}

CUSAN_INLINE uint32_t rowsOf(const Tiling& tiling) {
  return uint32_t{tiling.counts[1]} * tiling.counts[2] * tiling.counts[3] * tiling.counts[4];
}

/// An operand of a `wgmma` has two pieces of 16 bytes for each of its rows. This is the offset of one in shared memory,
/// by the canonical layouts of PTX's matrix descriptors.
CUSAN_INLINE uint32_t offsetOfPiece(uint64_t descriptor, bool transposed, uint32_t piece) {
  // All in pieces.
  const uint32_t start = descriptor & largest(14);
  const uint32_t leading = descriptor >> 16 & largest(14);
  const uint32_t stride = descriptor >> 32 & largest(14);
  const uint32_t swizzle = descriptor >> 62;
  const uint32_t width = swizzle == 0 ? 1 : 16 >> swizzle;
  // A core matrix has 8 lines, each `width` pieces after the last.
  const uint32_t line = transposed ? piece % 16 : piece / 2;
  const uint32_t along = transposed ? piece / 16 : piece % 2;
  const bool isTurned = transposed && swizzle == 0;
  const uint32_t offset = start + (line % 8 * width) + (line / 8 * (isTurned ? leading : stride)) + (along % width) +
                          (along / width * (isTurned ? stride : leading));
  return (offset ^ (offset >> 3 & (width - 1))) * 16;
}

CUSAN_INLINE const void* inBlockOfRank(const void* pointer, uint32_t rank) {
#if __CUDA_ARCH__ >= 900
  asm("mapa.u64 %0, %0, %1;" : "+l"(pointer) : "r"(rank));
#else
  static_cast<void>(rank);
#endif
  return pointer;
}

}  // namespace cusan::device
