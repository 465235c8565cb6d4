// One access's visit to the records of its granule: all that most accesses run. So it calls nothing, and compares
// records in whole words and without branches, as the lanes of a warp seldom find the same.
#pragma once

#include "runtime/device/pages.h"

namespace cusan::device {

/// With `kWholeWarps`, the thread's warp has only met as a whole since the last block barrier, last at `floors`.
template <bool kMayFollow, bool kWholeWarps>
class Visit {
 public:
  /// `stamp` is the access's epoch and tick, or its group.
  CUSAN_INLINE Visit(const Thread& thread, Identity id, Ticks floors, const Access& access, uint32_t stamp)
      : thread_(thread),
        id_(id),
        isShared_(access.place.shared),
        isOwnBlocksOnly_(access.place.shared && id.berthed),
        isLastWrite_(isWrite(access.kind) && !isAtomic(access.kind)),
        floors_(floors),
        mine_(wordsOf(id, access, stamp)) {}

  [[nodiscard]] CUSAN_INLINE Words mine() const { return mine_; }

  /// Enters the access, and says whether it may conflict with another. `write` becomes the last write before it.
  [[nodiscard]] CUSAN_INLINE bool enter(Cell cell, Words& write) const {
    if (!isLastWrite_) {
      remember(cell, write);
      return hasAtomicsIn(id_, isShared_) || isConcurrent(write, true);
    }
    // One multiprocessor's requests keep their order. Between two, it is enough that writers wait for their exchange.
    const bool waits = !isShared_;
    if (waits) prefetch(cell.in(1));
    write = exchange(thread_, cell.in(0), mine_);
    const Words read = look(waits ? after(write, cell.in(1)) : cell.in(1));
    const bool isSuspect = hasAtomicsIn(id_, isShared_) || isConcurrent(write, true);
    if (!isLive(read)) return isSuspect;
    const Words other = look(cell.in(2));
    return isSuspect || isConcurrent(read, false) || isConcurrent(other, false);
  }

 private:
  static constexpr uint32_t kOtherThread = 1U << 22;
  static constexpr uint32_t kOtherWarp = kOtherThread * kWarpSize;

  /// One of the four words of a `Record`.
  static CUSAN_INLINE uint32_t word(Words record, uint32_t index) {
    return static_cast<uint32_t>((index < 2 ? record.low : record.high) >> (index % 2 * 32));
  }
  static CUSAN_INLINE Words look(const Record* slot) { return load(reinterpret_cast<const Words*>(slot)); }
  static CUSAN_INLINE bool differInBlock(Words a, Words b) {
    return ((word(a, 1) ^ word(b, 1)) & largest(kBlockBits)) != 0;
  }

  /// The slot, once the record is known. No record has this bit.
  static CUSAN_INLINE const Record* after(Words record, const Record* slot) { return slot + (word(record, 0) >> 31); }

  /// `distance` as a number.
  static CUSAN_INLINE int gap(Words a, Words b) {
    const uint32_t threads = word(a, 2) ^ word(b, 2);
    return differInBlock(a, b) ? 3 : (threads >= kOtherWarp ? 1 : 0) + (threads >= kOtherThread ? 1 : 0);
  }

  [[nodiscard]] CUSAN_INLINE bool isLive(Words other) const {
    return ((word(other, 0) ^ word(mine_, 0)) & largest(kLaunchBits)) == 0 &&
           !(isOwnBlocksOnly_ && differInBlock(other, mine_));
  }

  /// Whether `other` is an access to this granule that no barrier puts before this one.
  [[nodiscard]] CUSAN_INLINE bool isConcurrent(Words other, bool writes) const {
    if (!kWholeWarps) return isLive(other) && !isBehindBarrier(thread_, id_, __builtin_bit_cast(Record, other));
    const uint32_t threads = word(other, 2) ^ word(mine_, 2);
    const bool isRecent = word(other, 3) >= stampOf(id_.epoch, threads >= kOtherWarp ? 0 : floors_[writes ? 1 : 0]);
    return isLive(other) && (differInBlock(other, mine_) || (threads >= kOtherThread && isRecent) ||
                             (kMayFollow && word(other, 2) % kOtherThread >> kSiteBits != 0));
  }

  /// Keeps the two concurrent accesses that are farthest apart: what barriers put after both comes after all the
  /// others. Releases make no such promise, so where there are some it keeps the latest and the earliest thread.
  CUSAN_INLINE void remember(Cell cell, Words& write) const {
    const bool keepsLatest = follows<kMayFollow>(id_);
    // Global memory is often read by very many threads, for most of whom a look is enough.
    const bool looksFirst = !keepsLatest && !isShared_;
    Words first = looksFirst ? look(cell.in(1)) : Words{};
    if (!isShared_) prefetch(cell.in(0));
    Words spare = mine_;
    if (!looksFirst || !isConcurrent(first, false)) {
      spare = exchange(thread_, cell.in(1), mine_);
      write = look(cell.in(0));
      if (!isConcurrent(spare, false)) return;
      first = mine_;
    }
    const Words second = look(cell.in(2));
    const bool isOutdated = keepsLatest && gap(second, spare) == 0;
    int kept = isConcurrent(second, false) && !isOutdated ? gap(first, second) : -1;
    // What another thread has put there meanwhile goes back if it is farther away. There are only three distances.
#pragma unroll 1
    for (int offered = gap(first, spare);;) {
      if (offered > kept) spare = exchange(thread_, cell.in(2), spare);
      write = look(cell.in(0));
      if (offered <= kept || !isConcurrent(spare, false)) return;
      kept = offered;
      offered = gap(first, spare);
      if (offered <= kept) return;
    }
  }

  const Thread& thread_;
  Identity id_;
  bool isShared_;
  bool isOwnBlocksOnly_;
  bool isLastWrite_;
  Ticks floors_;
  Words mine_;
};

}  // namespace cusan::device
