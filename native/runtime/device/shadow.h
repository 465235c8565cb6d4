// Exact mode. A granule's cell remembers its last write and, for each other class of access, the two that are
// hardest to be ordered after. An access enters itself and then reads the rest, so of two that come at once, one
// sees the other. Cells only hold accesses that happened: losing one can hide a race, but never make one up.
#pragma once

#include "runtime/device/messages.h"

namespace cusan::device {

/// A cell's records lie in planes of their own, so that a kernel moves only those that it uses. The four for atomics
/// are a quarter of the size. Each class but `Write` has two planes.
enum class Plane : uint8_t { Write, Reads, AtomicWrites = 3, AtomicReads = 5 };

CUSAN_INLINE Fences& fencesOf(uint32_t launch, uint32_t block) {
  auto& fences = context().state->fences;
  return fences[(hash(launch) + block) % fences.size()];
}

CUSAN_INLINE uint64_t momentOf(uint32_t launch, uint32_t epoch) { return uint64_t{launch} << kEpochBits | epoch; }

/// The thread is about to read what may be a flag.
CUSAN_INLINE void acquire(Identity& id) {
  if (id.acquired) return;
  id.acquired = true;
  raise(&fencesOf(id.launch, id.block).acquired, momentOf(id.launch, 0));
}

CUSAN_INLINE void release(Identity id, bool deviceWide) {
  Fences& fences = fencesOf(id.launch, id.block);
  raise(&fences.releasedInBlock, momentOf(id.launch, id.epoch));
  if (deviceWide) raise(&fences.releasedInDevice, momentOf(id.launch, id.epoch));
}

CUSAN_INLINE void passBlockBarrier(Thread& thread) {
  if (thread.id.epoch < largest(kEpochBits)) ++thread.id.epoch;
  for (WarpClock& clock : thread.clocks) restart(clock);
}

/// A fence only releases: what it acquires comes through a flag, and reading that has a probe of its own.
CUSAN_INLINE void passUnfollowed(Identity& id, Sync sync) {
  release(id, sync == Sync::DeviceFence || sync == Sync::Unknown);
  if (sync == Sync::UnknownInBlock || sync == Sync::Unknown) acquire(id);
}

/// Whether `mayBeOrdered` can leave a pair of the kernel's accesses to watchpoints.
constexpr bool mayFallBack(Traits traits) { return traits.hasFences || (traits.hasFlags && traits.hasAtomics); }

/// Whether the peer's block has fenced since its access, and this block has looked at a flag.
CUSAN_INLINE bool mayBeOrdered(const Thread& thread, Record mine, Record peer, uint64_t address) {
  const Identity id = thread.id;
  // The peer's access may be the flag itself, which the last thread to see it resets.
  const bool isFlag = isWrite(peer.kind) && strengthOf(peer.kind) != Strength::Plain && !isAtomic(mine.kind);
  if (isFlag && isWrite(mine.kind) && isAtomic(peer.kind) && address - thread.observed < sizeof(uint32_t)) return true;
  if (!id.traits.hasFences) return false;
  const Fences& theirs = fencesOf(id.launch, peer.block);
  const uint64_t released = load(mine.block == peer.block ? &theirs.releasedInBlock : &theirs.releasedInDevice);
  return released >= momentOf(id.launch, isFlag ? 0 : peer.epoch) &&
         load(&fencesOf(id.launch, id.block).acquired) >= momentOf(id.launch, 0);
}

/// For a conflict that no barrier orders: a race, unless fences and flags may have ordered it.
CUSAN_INLINE void judge(const Thread& thread, Record mine, Record peer, uint64_t address, bool shared) {
  const Identity id = thread.id;
  const Distance apart = distance(mine, peer);
  if ((apart != Distance::Grid && peer.epoch == largest(kEpochBits)) ||
      (apart == Distance::Warp && peer.tick == largest(kTickBits))) {
    return reportLimit(id.traits, Topic::ClockFull);
  }
  if (mayBeOrdered(thread, mine, peer, address)) return reportLimit(id.traits, Topic::Unfollowed);
  reportRace(id.traits, mine, peer, address, shared);
}

/// One access's visit to its cell.
class ShadowCell {
 public:
  CUSAN_INLINE ShadowCell(const Thread& thread, Identity id, const Access& access)
      : thread_(thread),
        hasAtomics_(id.traits.hasAtomics),
        access_(access),
        key_(keyOf(id, access, context().shadow.bits)),
        mine_(recordOf(id, access, key_, thread.clocks[isWrite(access.kind)].tick)) {}

  /// Enters the access. Returns the record that it took the place of.
  [[nodiscard]] CUSAN_INLINE Record enter() const {
    const bool writes = isWrite(access_.kind);
    const bool isLastWrite = writes && !isAtomic(access_.kind);
    if (!access_.shared) prefetch(slot(isLastWrite ? Plane::Reads : Plane::Write));
    if (isLastWrite) return exchange(slot(Plane::Write), mine_);
    return remember(!isAtomic(access_.kind) ? Plane::Reads : writes ? Plane::AtomicWrites : Plane::AtomicReads);
  }

  /// Whether `examine` may have something to say. It is all that most accesses run, so it is short and calls nothing.
  [[nodiscard]] CUSAN_INLINE bool isSuspect(Record displaced) const {
    if (hasAtomics_ || tellsOfEviction(displaced)) return true;
    if (!isWrite(access_.kind)) return isConcurrent(load(slot(Plane::Write)));
    if (isConcurrent(displaced)) return true;
    const Record read = load(slot(Plane::Reads));
    return isLive(read) && (isConcurrent(read) || isConcurrent(load(slot(Plane::Reads, 1))));
  }

  CUSAN_INLINE void examine(Record displaced) const {
    if (tellsOfEviction(displaced)) reportLimit(thread_.id.traits, Topic::Evicted);
    const uint32_t planes = hasAtomics_ ? kPlanes : static_cast<uint32_t>(Plane::AtomicWrites);
    bool isFirstLive = false;
#pragma nounroll
    for (uint32_t plane = 0; plane < planes; ++plane) {
      const bool holdsReads = plane != 0 && (plane + 1) / 2 % 2 == 1;
      if ((holdsReads && !isWrite(access_.kind)) || (plane != 0 && plane % 2 == 0 && !isFirstLive)) continue;
      const bool wasMine = plane == 0 && isWrite(access_.kind) && !isAtomic(access_.kind);
      const Record other = wasMine ? displaced : load(slot(Plane::Write, plane));
      isFirstLive = isLive(other);
      if (isConcurrent(other) && conflict(other, mine_)) judge(thread_, mine_, other, access_.address, access_.shared);
    }
  }

 private:
  static constexpr uint32_t kPlanes = 7;

  [[nodiscard]] CUSAN_INLINE Record* slot(Plane plane, uint32_t after = 0) const {
    constexpr auto kFull = static_cast<uint32_t>(Plane::AtomicWrites);
    const uint32_t bits = context().shadow.bits;
    const uint32_t number = static_cast<uint32_t>(plane) + after;
    const uint32_t index = number < kFull
                               ? (number << bits) + key_.cell
                               : (kFull << bits) + ((number - kFull) << (bits - 2)) + (key_.cell & largest(bits - 2));
    return context().shadow.records + ((access_.shared ? kShadowPerCell << bits : 0) + index);
  }

  [[nodiscard]] CUSAN_INLINE bool isLive(Record other) const { return sameGranule(other, mine_, access_.shared); }

  /// Whether `other` is an access to this granule that no barrier puts before this one.
  [[nodiscard]] CUSAN_INLINE bool isConcurrent(Record other) const {
    if (!isLive(other)) return false;
    const Distance apart = distance(other, mine_);
    if (apart == Distance::Grid) return true;
    if (apart == Distance::Thread || other.epoch != mine_.epoch) return false;
    if (apart == Distance::Block) return true;
    return other.tick >= horizonOf(thread_.clocks[isWrite(other.kind)], other.thread % kWarpSize);
  }

  [[nodiscard]] CUSAN_INLINE bool tellsOfEviction(Record old) const {
    if (old.site == 0 || old.launch != mine_.launch) return false;
    // Blocks start in order, and take over the cells of those that have ended. A later one came too soon.
    if (access_.shared) return old.block > mine_.block;
    // A kernel that outgrows the shadow evicts at every access. A few of them are enough to say so.
    return key_.cell % 4096 == 0 && old.tag != mine_.tag;
  }

  /// Keeps the two concurrent accesses that are farthest apart: what comes after both comes after all the others.
  [[nodiscard]] CUSAN_INLINE Record remember(Plane plane) const {
    Record first = load(slot(plane));
    Record spare = mine_;
    if (!isConcurrent(first)) {
      spare = exchange(slot(plane), mine_);
      if (!isConcurrent(spare)) return spare;
      first = mine_;
    }
    const Record second = load(slot(plane, 1));
    Distance kept = isConcurrent(second) ? distance(first, second) : Distance::Thread;
    // What another thread has put there meanwhile goes back if it is farther away. There are only three distances.
    while (distance(first, spare) > kept) {
      kept = distance(first, spare);
      spare = exchange(slot(plane, 1), spare);
      if (!isConcurrent(spare)) break;
    }
    return {};
  }

  const Thread& thread_;
  bool hasAtomics_;
  Access access_;
  Key key_;
  Record mine_;
};

CUSAN_OUT_OF_LINE void examine(const Thread& thread, Access access, Record displaced) {
  ShadowCell(thread, thread.id, access).examine(displaced);
}

CUSAN_INLINE void shadow(const Thread& thread, Identity id, const Access& access) {
  const ShadowCell cell(thread, id, access);
  const Record displaced = cell.enter();
  if (cell.isSuspect(displaced)) examine(thread, access, displaced);
}

}  // namespace cusan::device
