// Exact mode. A granule's cell remembers its last write and, for each other class of access, the two that are
// hardest to be ordered after. An access enters itself and then reads the rest, so of two that come at once, one
// sees the other. Cells only hold accesses that happened: losing one can hide a race, but never make one up.
#pragma once

#include "runtime/device/judge.h"
#include "runtime/device/pages.h"

namespace cusan::device {

/// One access's visit to the records of its granule.
class Visit {
 public:
  CUSAN_INLINE Visit(const Thread& thread, Identity id, bool shared, Record mine)
      : thread_(thread), id_(id), isOwnBlocksOnly_(shared && id.berthed != 0), mine_(mine) {}

  /// Enters the access. Returns the write that it took the place of.
  [[nodiscard]] CUSAN_INLINE Record enter(Record* cell) const {
    if (isLastWrite()) return exchange(thread_, cell, mine_);
    remember(cell + kPlaneSize, cell + 2 * kPlaneSize);
    return {};
  }

  /// Whether `examine` may have something to say. It is all that most accesses run, so it is short and calls nothing.
  [[nodiscard]] CUSAN_INLINE bool isSuspect(const Record* cell, Record displaced) const {
    if (id_.traits.hasAtomics != 0) return true;
    if (!isWrite(mine_.kind)) return isConcurrent(load(cell));
    if (isConcurrent(displaced)) return true;
    const Record read = load(cell + kPlaneSize);
    return isLive(read) && (isConcurrent(read) || isConcurrent(load(cell + 2 * kPlaneSize)));
  }

  [[nodiscard]] CUSAN_INLINE bool isLastWrite() const { return isWrite(mine_.kind) && !isAtomic(mine_.kind); }

  [[nodiscard]] CUSAN_INLINE bool isLive(Record other) const {
    return other.launch == id_.launch && (!isOwnBlocksOnly_ || other.block == id_.block);
  }

  /// Whether `other` is an access to this granule that no barrier puts before this one.
  [[nodiscard]] CUSAN_INLINE bool isConcurrent(Record other) const {
    return isLive(other) && !isBehindBarrier(thread_, id_, other);
  }

 private:
  /// Keeps the two concurrent accesses that are farthest apart: what barriers put after both comes after all the
  /// others. Releases make no such promise, so where there are some it keeps the latest of those that are as far.
  CUSAN_INLINE void remember(Record* firstSlot, Record* secondSlot) const {
    const bool prefersLatest = id_.traits.synchronizes != 0;
    Record first = prefersLatest ? Record{} : load(firstSlot);
    Record spare = mine_;
    if (!isConcurrent(first)) {
      spare = exchange(thread_, firstSlot, mine_);
      if (!isConcurrent(spare)) return;
      first = mine_;
    }
    const Record second = load(secondSlot);
    int kept = isConcurrent(second) ? static_cast<int>(distance(first, second)) - (prefersLatest ? 1 : 0) : -1;
    // What another thread has put there meanwhile goes back if it is farther away. There are only three distances.
    while (static_cast<int>(distance(first, spare)) > kept) {
      kept = static_cast<int>(distance(first, spare));
      spare = exchange(thread_, secondSlot, spare);
      if (!isConcurrent(spare)) break;
    }
  }

  const Thread& thread_;
  Identity id_;
  bool isOwnBlocksOnly_;
  Record mine_;
};

/// Holds an access that has entered against the others of its granule.
CUSAN_OUT_OF_LINE void examine(Thread& thread, Place place, Record mine, Record displaced) {
  const Identity id = thread.id;
  const Visit visit(thread, id, place.shared, mine);
  // What comes after a plain write comes after all that came before it, and these would hold on to their places.
  const bool forgets = id.traits.synchronizes != 0 && mine.kind == kindOf(Strength::Plain, true);
  const uint32_t classes = id.traits.hasAtomics == 0 ? 1 : isWrite(mine.kind) ? kClasses : 2;
#pragma unroll 1
  for (uint32_t ofClass = 0; ofClass < classes; ++ofClass) {
    Record* cell = cellOf(thread, id, static_cast<Class>(ofClass), granuleOf(id, place), false);
    const uint32_t planes = ofClass == 0 && !isWrite(mine.kind) ? 1 : kPlanes;
#pragma unroll 1
    for (uint32_t plane = ofClass == 0 ? 0 : 1; cell != nullptr && plane < planes; ++plane) {
      Record* slot = cell + plane * kPlaneSize;
      const Record other = plane == 0 && visit.isLastWrite() ? displaced : load(slot);
      if (!visit.isConcurrent(other)) continue;
      if (conflict(mine.kind, other.kind, scopeBetween(id.block, other.block))) {
        judge(thread, {mine, other, place.address, place.shared}, wordOf(place));
      }
      if (forgets && plane != 0) store(slot, {});
    }
  }
}

/// `stamp` is the access's epoch and tick, or its group.
CUSAN_INLINE void shadow(Thread& thread, Identity id, const Access& access, uint64_t stamp) {
  Record* cell = cellOf(thread, id, classOf(access.kind), granuleOf(id, access.place), true);
  if (cell == nullptr) return;
  const Record mine = recordOf(id, access, stamp);
  const Visit visit(thread, id, access.place.shared, mine);
  if (!access.place.shared) prefetch(visit.isLastWrite() ? cell + kPlaneSize : cell);
  const Record displaced = visit.enter(cell);
  if (visit.isSuspect(cell, displaced)) examine(thread, access.place, mine, displaced);
}

CUSAN_INLINE uint64_t stampFor(const Thread& thread, Identity id, uint32_t kind) {
  return stampOf(id.epoch, thread.clocks[isWrite(kind) ? 1 : 0].tick);
}

}  // namespace cusan::device
