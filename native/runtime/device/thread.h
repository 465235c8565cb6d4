// A checked thread's own state, and the records of what it accesses.
#pragma once

#include "runtime/device/node.h"
#include "runtime/device/warp_clock.h"

namespace cusan::device {

/// All that a probe reads every time. It has no bit-fields of its own, which nvcc would take apart byte by byte.
struct alignas(8) Identity {
  uint32_t launch;
  uint32_t block;
  Traits traits;
  uint16_t epoch;
  uint16_t thread;
  bool shadowed;
  bool watching;
  /// Its block has one of `State::berths`.
  bool berthed;
  /// Its launch is a dependent one, and the thread is not known to have waited for the primary.
  bool beforeWait;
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

/// Two accesses to one granule, of which one writes. `mine` is the later.
struct Conflict {
  Record mine;
  Record peer;
  uint64_t address;
  bool shared;
};

/// What a thread has to do once its instruction has run.
enum class Due : uint8_t { Nothing, Word, BlockBarrier, NamedBarrier, ClusterBarrier };

/// A thread's last fence of some scope, which its later writes of flags release.
struct Fence {
  Cover cover;
  Knowledge known;
};

/// A phase of a barrier that the thread has arrived at.
struct Arrival {
  Link barrier;
  uint32_t generation;
};

/// What the thread knows of a word that it may hold as a lock.
struct Lock {
  /// `word` is 0 if there is none.
  Section section;
  /// The node in which it saw the word as it took it.
  Link observation;
  bool isHeld;
  /// Whether it has learnt something from the earlier holders, which the order of holders would change.
  bool isInformed;
  /// Whether `suspect` lacks an acquire, or lies outside the earlier holder's section.
  bool lacksAcquire;
  bool isOutside;
  /// A conflict that the lock has ordered.
  Conflict suspect;
};

/// The state of a thread in a kernel that synchronizes.
struct Follower {
  uint64_t logStart;
  Knowledge known;
  /// What its whole block knew at the last barrier.
  Knowledge common;
  Due due;
  /// The scopes below this have a fence.
  uint8_t fencedScopes;
  /// Whether `observation` is still to be added to `known`. A thread that spins would fill the log with them.
  bool isObserving;
  /// Of the access that is due.
  uint32_t how;
  Place place;
  /// What that place held at the last look.
  uint32_t lastValue;
  uint32_t observedWord;
  Observation observation;
  /// The word that it has written since its last fence.
  uint32_t releasedWord;
  std::array<Fence, kScopes> fences;
  Link ownList;
  Link blockList;
  Link latestOwn;
  /// The offset just past the barriers of cooperative groups' tiles, or 0 until it has looked them up.
  uint32_t endOfTiles;
  /// Its room for long searches.
  Link stretch;
  /// Its last arrival at an `mbarrier`, a named barrier and its cluster's, and that of its copies.
  Arrival arrival;
  Arrival namedArrival;
  Arrival clusterArrival;
  Arrival copiesArrival;
  /// For each queue: the open group, one more than the last group with an access, and the first not waited for.
  std::array<uint32_t, kQueues> openGroup;
  std::array<uint32_t, kQueues> usedGroups;
  std::array<uint32_t, kQueues> waitedGroups;
  /// The last access that a search found to come before the thread, without its site and value.
  Record ordered;
  Lock lock;
};

struct Thread {
  Identity id;
  /// For reads and for writes.
  std::array<WarpClock, 2> clocks;
  /// Where its block's shared memory begins in the shadow, if one page holds it all.
  Record* sharedCells;
  /// The word that it last read atomically, and the last that it also changed.
  uint32_t observedWord;
  uint32_t takenWord;
  /// The launch that its own depends on, or 0.
  uint32_t primary;
  union {
    Watcher watcher;
    Follower follower;
  };
};
static_assert(sizeof(Thread) <= kThreadBytes && alignof(Thread) <= kThreadAlignment);

/// One granule that a thread is about to access.
struct Access {
  Place place;
  uint32_t site;
  uint32_t kind;
  uint32_t value;
  Queue queue;
};

/// `kMayFollow` is false in the probes of kernels that do not synchronize. ptxas compiles all that a kernel can call
/// once for each kernel, and most of it is about the log.
template <bool kMayFollow>
CUSAN_INLINE bool follows(Identity id) {
  return kMayFollow && id.traits.synchronizes != 0;
}

CUSAN_INLINE bool hasAtomicsIn(Identity id, bool shared) {
  return id.traits.hasAtomics != 0 && !(shared && id.traits.hasNoSharedAtomics != 0);
}

CUSAN_INLINE uint32_t shiftOf(Identity id, bool shared) {
  return shared ? id.traits.sharedShift : id.traits.globalShift;
}

/// A short name for the four bytes around a place. Never 0.
CUSAN_INLINE uint32_t wordOf(Place place) {
  return hash(place.address / 4 + (place.shared ? (uint64_t{place.owner} + 1) << 32 : 0)) | 1U << 31;
}

CUSAN_INLINE Ticks ticksOf(const Thread& thread) { return {thread.clocks[0].tick, thread.clocks[1].tick}; }

/// Parts the thread's accesses so far from its later ones.
CUSAN_INLINE void advance(Thread& thread) {
  for (WarpClock& clock : thread.clocks) clock.tick = static_cast<uint16_t>(tickAfter(clock.tick));
}

/// `stamp` is an epoch and a tick, a group, or a tag.
CUSAN_INLINE Words wordsOf(Identity id, const Access& access, uint32_t stamp) {
  const uint32_t place =
      access.site | static_cast<uint32_t>(access.queue) << kSiteBits | uint32_t{id.thread} << (kSiteBits + 4);
  return {uint64_t{id.block | access.value << kBlockBits} << 32 | (id.launch | access.kind << kLaunchBits),
          uint64_t{stamp} << 32 | place};
}

CUSAN_INLINE Record recordOf(Identity id, const Access& access, uint32_t stamp) {
  return __builtin_bit_cast(Record, wordsOf(id, access, stamp));
}

constexpr uint32_t stampOf(uint32_t epoch, uint32_t tick) { return epoch << kTickBits | tick; }
constexpr uint32_t stampOf(Record record) { return stampOf(record.epoch, record.tick); }
constexpr bool isAsynchronous(Record record) { return record.queue != 0; }
/// Whether a thread of its block can wait for an asynchronous access. A `wgmma` is of four warps together.
constexpr bool sharesGroups(Record access, uint32_t thread) {
  return (access.thread ^ thread) < (access.queue == static_cast<uint32_t>(Queue::Matrix) ? 4 * kWarpSize : 1);
}
constexpr bool precedes(Record record, Ticks ticks) { return record.tick < ticks[isWrite(record.kind) ? 1 : 0]; }

/// The smallest group that holds the threads of two records.
enum class Distance : uint8_t { Thread, Warp, Block, Grid };

CUSAN_INLINE Distance distance(Record a, Record b) {
  if (a.block != b.block) return Distance::Grid;
  if (a.thread / kWarpSize != b.thread / kWarpSize) return Distance::Block;
  return a.thread == b.thread ? Distance::Thread : Distance::Warp;
}

/// The narrowest scope that holds two blocks.
CUSAN_INLINE Scope scopeBetween(uint32_t block, uint32_t other) {
  if (block == other) return Scope::Block;
  return clusterOf(block) == clusterOf(other) ? Scope::Cluster : Scope::Device;
}

/// Whether program order, block barriers and warp barriers put an access of this launch before the thread's next.
CUSAN_INLINE bool isBehindBarrier(const Thread& thread, Identity id, Record other) {
  if (other.block != id.block || isAsynchronous(other)) return false;
  if (other.epoch != id.epoch || other.thread == id.thread) return true;
  if (other.thread / kWarpSize != id.thread / kWarpSize) return false;
  return other.tick < horizonOf(thread.clocks[isWrite(other.kind) ? 1 : 0], other.thread % kWarpSize);
}

/// Whether two accesses to one granule race unless something orders them. `apart` holds both their threads.
CUSAN_INLINE bool conflict(uint32_t kind, uint32_t other, Scope apart) {
  if (!isWrite(kind) && !isWrite(other)) return false;
  if (strengthOf(kind) == Strength::Plain || strengthOf(other) == Strength::Plain) return true;
  if (!isAtomic(kind) && !isAtomic(other)) return true;
  const bool isVolatile = strengthOf(kind) == Strength::Volatile || strengthOf(other) == Strength::Volatile;
  return (isVolatile && isWrite(kind) && isWrite(other)) || scopeOf(kind) < apart || scopeOf(other) < apart;
}

}  // namespace cusan::device
