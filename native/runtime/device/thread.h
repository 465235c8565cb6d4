// A checked thread's own state, which lives in its kernel's frame, and the keys of what it accesses.
#pragma once

#include "runtime/device/warp_clock.h"

namespace cusan::device {

/// All that a probe reads every time, so that it takes few loads.
struct alignas(16) Identity {
  uint32_t launch;
  uint32_t block;
  Traits traits;
  uint16_t epoch;
  uint16_t thread : 10;
  uint16_t shadowed : 1;
  uint16_t watching : 1;
  /// Its block's entry in `State::fences` says so already.
  uint16_t acquired : 1;
};

/// A watchpoint that a thread has armed.
struct Held {
  Record* slot;
  /// Null unless the memory should still hold `value` when the watchpoint is disarmed.
  const void* unchanging;
  uint32_t value;
  bool shared;
};

inline constexpr uint32_t kMostHeld = 8;

struct Watcher {
  uint32_t heldCount;
  uint32_t accesses;
  /// A bit for each site that the thread has executed, by its number modulo 64.
  uint64_t executed;
  uint32_t waits;
  /// Whether all the blocks of the launch are watching.
  bool thorough;
  std::array<Held, kMostHeld> held;
};

/// Near no address, not even shared memory's first.
inline constexpr uint64_t kNothingObserved = uint64_t{1} << 63;

struct Thread {
  Identity id;
  /// For reads and for writes.
  std::array<WarpClock, 2> clocks;
  /// The address of its last access with `kObserves`.
  uint64_t observed;
  Watcher watcher;
};
static_assert(sizeof(Thread) <= kThreadBytes && alignof(Thread) <= kThreadAlignment);

/// One granule that a thread is about to access.
struct Access {
  const void* pointer;
  /// For shared memory, the offset.
  uint64_t address;
  bool shared;
  uint32_t site;
  uint32_t kind;
  uint32_t value;
};

CUSAN_INLINE uint32_t shiftOf(Identity id, bool shared) {
  return shared ? id.traits.sharedShift : id.traits.globalShift;
}

/// Where a granule belongs in a table.
struct Key {
  uint32_t cell;
  uint32_t tag;
};

/// Neighbours get neighbouring cells, so that a warp's probes coalesce. The tag tells granules apart even where only
/// the lowest `bits - 2` bits of the cell are used.
CUSAN_INLINE Key keyOf(Identity id, const Access& access, uint32_t bits) {
  const uint64_t granule = access.address >> shiftOf(id, access.shared);
  const auto low = static_cast<uint32_t>(granule);
  if (access.shared) {
    // About as many blocks as a device runs at once. Later ones reuse their cells, which the cache still holds.
    constexpr uint32_t kResidentBlocks = 4096;
    const uint32_t cellsPerBlock = (shape().sharedBytes >> id.traits.sharedShift) + 1;
    const uint32_t first = hash(id.launch) + id.block % kResidentBlocks * ((cellsPerBlock + 7) & ~7U);
    return {((first & ~7U) + low) & largest(bits), low & largest(kTagBits)};
  }
  // Arrays that lie a whole table apart would otherwise evict each other element by element.
  const uint32_t first = hash(granule >> bits) & ~7U;
  const uint64_t window = granule >> (bits - 2);
  return {(first + low) & largest(bits),
          (static_cast<uint32_t>(window) ^ hash(window >> kTagBits)) & largest(kTagBits)};
}

CUSAN_INLINE Record recordOf(Identity id, const Access& access, Key key, uint32_t tick) {
  return {id.launch, key.tag, id.block, id.thread, access.site, access.kind, id.epoch, tick, access.value};
}

/// Whether `other`, found in the cell of `mine`, is of the same launch and the same memory.
CUSAN_INLINE bool sameGranule(Record other, Record mine, bool shared) {
  return other.site != 0 && other.launch == mine.launch && other.tag == mine.tag &&
         (!shared || other.block == mine.block);
}

/// The smallest group that holds the threads of two records.
enum class Distance : uint8_t { Thread, Warp, Block, Grid };

CUSAN_INLINE Distance distance(Record a, Record b) {
  if (a.block != b.block) return Distance::Grid;
  if (a.thread / kWarpSize != b.thread / kWarpSize) return Distance::Block;
  return a.thread == b.thread ? Distance::Thread : Distance::Warp;
}

/// Whether two threads' accesses to one granule race unless something orders them.
CUSAN_INLINE bool conflict(Record a, Record b) {
  if (!isWrite(a.kind) && !isWrite(b.kind)) return false;
  const Strength first = strengthOf(a.kind);
  const Strength second = strengthOf(b.kind);
  if (first == Strength::Plain || second == Strength::Plain) return true;
  if (first == Strength::Volatile && second == Strength::Volatile) return true;
  return a.block != b.block && (first == Strength::BlockAtomic || second == Strength::BlockAtomic);
}

}  // namespace cusan::device
