// The probes of asynchronous accesses whose bytes take some working out. probes.cu includes this last.
#pragma once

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
    const int64_t index = int64_t{corner[axis]} + ((row % tiling.counts[axis]) * tiling.steps[axis]);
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

extern "C" {

/// Before a copy to the same place in several blocks of a cluster, each of which has the `mbarrier`.
CUSAN_PROBE void __cusan_multicast(Thread* thread, const void* pointer, uint64_t size, uint32_t site, uint32_t kind,
                                   uint32_t queue, const void* barrier, uint32_t blocks) {
#pragma unroll 1
  for (blocks &= largest(16); blocks != 0; blocks &= blocks - 1) {
    const uint32_t rank = lowestBit(blocks);
    __cusan_copy(thread, inBlockOfRank(pointer, rank), size, site, kind, queue, inBlockOfRank(barrier, rank));
  }
}

/// The size of a tensor copy's shared side.
CUSAN_PROBE uint32_t __cusan_box_bytes(Thread* thread, const void* map) {
  Tiling tiling;
  if (thread->id.shadowed == 0 || !findTiling(*thread, map, tiling)) return 0;
  return rowsOf(tiling) * tiling.counts[0] * static_cast<uint32_t>(tiling.strides[0]);
}

/// Before its global side, which has only what lies inside the tensor.
CUSAN_PROBE void __cusan_tensor_copy(Thread* thread, const void* map, uint32_t site, uint32_t kind, uint32_t queue,
                                     const void* barrier, int32_t x, int32_t y, int32_t z, int32_t v, int32_t w) {
  Tiling tiling;
  if (thread->id.shadowed == 0 || !findTiling(*thread, map, tiling)) return;
  const int64_t first = x > 0 ? x : 0;
  const auto width = static_cast<int64_t>(tiling.sizes[0]);
  const int64_t end = int64_t{x} + tiling.counts[0] < width ? int64_t{x} + tiling.counts[0] : width;
  if (first >= end) return;
  const uint64_t size = (end - first) * tiling.strides[0];
  Access row{{}, site + context(*thread).siteBase, kind, 0, static_cast<Queue>(queue)};
  Place ofBarrier{};
  if (row.queue == Queue::Signalled) locate(barrier, ofBarrier);
  const uint32_t stamp = groupFor(*thread, row.queue, ofBarrier);
#pragma unroll 1
  for (uint32_t number = rowsOf(tiling); number-- > 0;) {
    const uint64_t start = startOfRow(tiling, {x, y, z, v, w}, number);
    if (start == 0) continue;
    row.place.address = start + (first * tiling.strides[0]);
    if (thread->id.beforeWait != 0) holdAgainstPrimary(*thread, row, size, false);
    shadowAll<true>(*thread, row, size, stamp);
  }
}

/// Before a `wgmma`. The threads of the warpgroup take the operand's pieces in turn.
CUSAN_PROBE void __cusan_matrix_operand(Thread* thread, uint64_t descriptor, uint32_t rows, uint32_t site,
                                        uint32_t transposed) {
  constexpr uint32_t kWarpgroup = 128;
  if (thread->id.shadowed == 0) return;
#pragma unroll 1
  for (uint32_t piece = thread->id.thread % kWarpgroup; piece < 2 * rows; piece += kWarpgroup) {
    const Place place{offsetOfPiece(descriptor, transposed != 0, piece), true, thread->id.block};
    copy(*thread, place, 16, site + context(*thread).siteBase, kindOf(Strength::Plain, false), Queue::Matrix, {});
  }
}
}

}  // namespace cusan::device
