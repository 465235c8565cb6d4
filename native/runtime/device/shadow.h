// Exact mode. A granule's cell remembers its last write and, for each other class of access, the two that are
// hardest to be ordered after. An access enters itself and then reads the rest, so of two that come at once, one
// sees the other. Cells only hold accesses that happened: losing one can hide a race, but never make one up.
#pragma once

#include "runtime/device/judge.h"
#include "runtime/device/visit.h"

namespace cusan::device {

/// Holds an access that has entered against the others of its granule. Records come as words, to stay in registers.
template <bool kMayFollow>
CUSAN_OUT_OF_LINE void examineWords(Thread& thread, uint64_t address, uint32_t owner, uint64_t mineLow,
                                    uint64_t mineHigh, uint64_t writeLow, uint64_t writeHigh) {
  const Identity id = thread.id;
  const Place place{address, owner != 0, owner - 1};
  const auto mine = __builtin_bit_cast(Record, Words{mineLow, mineHigh});
  // What comes after a plain write comes after all that came before it, and these would hold on to their places.
  const bool forgets = follows<kMayFollow>(id) && mine.kind == kindOf(Strength::Plain, true);
  const uint32_t classes = !hasAtomicsIn(id, place.shared) ? 1 : isWrite(mine.kind) ? kClasses : 2;
#pragma unroll 1
  for (uint32_t ofClass = 0; ofClass < classes; ++ofClass) {
    const Cell cell = cellOf(thread, id, static_cast<Class>(ofClass), granuleOf(id, place), false);
    const uint32_t planes = ofClass == 0 && !isWrite(mine.kind) ? 1 : kPlanes;
#pragma unroll 1
    for (uint32_t plane = ofClass == 0 ? 0 : 1; cell && plane < planes; ++plane) {
      const bool isGiven = plane == 0 && !isAtomic(mine.kind);
      const Record other = isGiven ? __builtin_bit_cast(Record, Words{writeLow, writeHigh}) : load(cell.in(plane));
      const bool isOfEarlierBlock = place.shared && id.berthed && other.block != id.block;
      if (other.launch != id.launch || isOfEarlierBlock || isBehindBarrier(thread, id, other)) continue;
      if (conflict(mine.kind, other.kind, scopeBetween(id.block, other.block))) {
        judge<kMayFollow>(thread, {mine, other, place.address, place.shared}, wordOf(place));
      }
      if (forgets && plane != 0) store(cell.in(plane), {});
    }
  }
}

CUSAN_INLINE void examine(auto* examiner, Thread& thread, Place place, Words mine, Words write) {
  examiner(thread, place.address, place.shared ? place.owner + 1 : 0, mine.low, mine.high, write.low, write.high);
}

CUSAN_INLINE uint32_t stampFor(const Thread& thread, Identity id, uint32_t kind) {
  return stampOf(id.epoch, thread.clocks[isWrite(kind) ? 1 : 0].tick);
}

}  // namespace cusan::device
