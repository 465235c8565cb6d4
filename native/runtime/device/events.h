// What a thread with a shadow tells it: all before the instruction, and `settle` after it.
#pragma once

#include "runtime/device/barriers.h"
#include "runtime/device/brief.h"
#include "runtime/device/primary.h"
#include "runtime/device/unwritten.h"

namespace cusan::device {

CUSAN_INLINE bool fitsShadow(const Context& context) {
  return context.shadow.pages != 0 && shape().blocks <= largest(kBlockBits);
}

/// For one thread of a block, on behalf of all. `grid` is the same for the blocks of a launch, and differs between
/// launches that run at once.
CUSAN_INLINE Ticket joinBlock(const Thread& thread, Traits traits, uint32_t grid, Start start = Start::Entry) {
  const Context& shared = context(thread);
  const Shape now = shape();
  const bool wantsBerth = start == Start::Entry && now.sharedBytes != 0 && now.blocks > kBerths && now.clusterSize == 1;
  uint32_t* berth = &shared.state->berths[blockInGrid() % kBerths];
  const uint32_t wasTaken = wantsBerth ? exchange(berth, 1) : 1;
  return findLaunch(shared, traits, grid, start, Asking::ToJoin) | (wasTaken == 0 ? kBerthed : 0);
}

/// For one thread of a launch that has no shadow.
CUSAN_INLINE void countAsSampled(Thread& thread, Traits traits) {
  if (context(thread).shadow.pages != 0 && !fitsShadow(context(thread))) {
    thread.id.traits = traits;
    reportLimit(thread, Topic::GridTooLarge);
  }
  if (Tally* tally = tallyOf(context(thread), traits)) addSampledLaunch(*tally);
}

CUSAN_OUT_OF_LINE void beginFollowing(Thread& thread) {
  const LaunchInfo info = loadAll(&infoOf(context(thread), thread.id.launch));
  const bool isOwn = info.number == thread.id.launch;
  thread.primary = isOwn ? info.primary : 0;
  thread.id.beforeWait = thread.primary != 0;
  if (thread.id.traits.synchronizes == 0) return;
  thread.follower = {};
  // So far ahead that the log counts as full.
  thread.follower.logStart = isOwn ? info.logStart : uint64_t{1} << 63;
}

/// With a ticket of 0, the thread has no shadow and must tell it nothing.
template <Kept kKept>
CUSAN_INLINE Brief briefFor(const Thread& thread, Traits traits, Ticket ticket) {
  const Identity id{
      ticket >> kTicketShift,   blockInGrid(), traits, 0, static_cast<uint16_t>(threadInBlock()), ticket != 0, false,
      (ticket & kBerthed) != 0, false};
  Brief brief{id, {}, {}, nullptr};
  if (ticket == 0 || shape().sharedBytes == 0 || sharedCellBits(brief.id) > kPageBits) return brief;
  const Shadow& pages = context(thread).shadow;
  const uint64_t granule = granuleOf(brief.id, {0, true, brief.id.block});
  const uint64_t entry = entryOf(brief.id.launch, Class::Plain, granule);
  uint32_t page = knownPage(pages, entry);
  if (page == kNoPage) page = rarely<kKept>(findPage)(thread, entry, true);
  if (page != kNoPage) brief.sharedCells = cellIn(pages, page, granule).first;
  return brief;
}

CUSAN_INLINE void beginThread(Thread& thread, Traits traits, Ticket ticket) {
  expand(briefFor<Kept::InThread>(thread, traits, ticket), thread);
  if (ticket != 0 && (traits.synchronizes != 0 || (ticket & kDependent) != 0)) beginFollowing(thread);
}

CUSAN_INLINE uint32_t valueHashOf(uint32_t how, uint32_t written) {
  const uint32_t hashed = written * 0x9E3779B1 >> 24;
  return (how & kHasValue) == 0 ? 0 : hashed != 0 ? hashed : 0x80;
}

template <bool kMayFollow>
CUSAN_OUT_OF_LINE void shadowAll(Thread& thread, Access access, uint64_t size, uint32_t stamp) {
  const Identity id = thread.id;
  const uint32_t step = 1U << shiftOf(id, access.place.shared);
#pragma unroll 1
  for (const uint64_t end = access.place.address + size; access.place.address < end; access.place.address += step) {
    const uint64_t granule = granuleOf(id, access.place);
    if (takesAhead(granule) && !access.place.shared && !isAtomic(access.kind)) takePageAhead(thread, granule);
    const Cell cell = cellOf(thread, id, classOf(access.kind), granule, true);
    const Visit<kMayFollow, false> visit(thread, id, {}, access, stamp);
    Words write;
    if (cell && visit.enter(cell, write)) examine(examineWords<kMayFollow>, thread, access.place, visit.mine(), write);
  }
}

/// A loop that waits with a fence or a barrier in it would use up the thread's clocks in a fraction of a second. The
/// more it has used, the longer it pauses, so that they last half a minute.
CUSAN_INLINE void slowSpinning(Thread& thread, Place place) {
  constexpr uint32_t kFreeTurns = 1024;
  constexpr uint32_t kNanosecondsPerTurn = 16;
  const uint32_t used = thread.id.epoch + thread.clocks[0].tick;
  if (used < kFreeTurns || used >= largest(kTickBits)) return;
  const uint32_t value = peek(place);
  if (value == thread.follower.lastValue) pause((used - kFreeTurns) * kNanosecondsPerTurn);
  thread.follower.lastValue = value;
}

/// What an atomic or volatile access does besides accessing. `word` is `wordOf(place)`.
CUSAN_OUT_OF_LINE void signal(Thread& thread, Place place, uint32_t word, uint32_t how, uint32_t written) {
  Follower& me = thread.follower;
  const bool writes = isWrite(how);
  const bool observes = (how & kObserves) != 0;
  const bool isOnLock = me.lock.isHeld && me.lock.section.word == word;
  const bool isOfTiles = tileSizeAt(thread, place) != 0;
  if ((how & kOpensTile) != 0 && !isOfTiles) reportLimit(thread, Topic::UnknownTiles);
  if (writes && !observes && isOnLock) leaveLock(thread, place, how);
  if (writes) releaseWord(thread, place, how);
  if (!observes) return;
  if (me.place.address == place.address) slowSpinning(thread, place);
  me.due = Due::Word;
  me.place = place;
  me.how = how;
  if (writes && !isOfTiles) return mayTakeLock(thread, place, how, written);
  if (isOnLock && (how & kAcquires) != 0) acquireInSection(thread, scopeOf(how & kKindMask));
  if (!isOnLock && isAtomic(how & kKindMask)) me.lock.isInformed |= me.lock.isHeld;
}

/// `how` is the access's kind with further bits, and `written` a value folded to 32 bits.
template <bool kMayFollow = true>
CUSAN_INLINE void access(Thread& thread, Place place, uint64_t size, uint32_t site, uint32_t how, uint32_t written) {
  const Identity id = thread.id;
  Access made{place, site, how & kKindMask, valueHashOf(how, written), Queue::None};
  const bool isPlain = strengthOf(made.kind) == Strength::Plain;
  const uint32_t word = isPlain ? 0 : wordOf(place);
  if (made.kind == kindOf(Strength::Volatile, true)) {
    const bool hasFenced = follows<kMayFollow>(id) && thread.follower.fencedScopes != 0;
    if (hasFenced || thread.takenWord == word) made.kind = kindOf(Strength::Flag, true);
  }
  if (id.beforeWait && !place.shared && holdAgainstPrimary(thread, made, size, (how & kObserves) != 0)) {
    if (follows<kMayFollow>(id)) waitForPrimary(thread);
    thread.id.beforeWait = false;
  }
  if (isUnwritten(thread, id.launch, place.address, size, how)) return;
  shadowAll<kMayFollow>(thread, made, size, stampFor(thread, id, made.kind));
  if (isPlain) return;
  if ((how & kObserves) != 0 && isAtomic(made.kind)) thread.observedWord = word;
  if ((how & kObserves) != 0 && isWrite(made.kind)) thread.takenWord = word;
  if (follows<kMayFollow>(id)) signal(thread, place, word, how, written);
}

CUSAN_INLINE uint32_t groupFor(Thread& thread, Queue queue, Place barrier) {
  return queue == Queue::Signalled ? groupOfPhase(thread, mbarrierAt(thread, barrier)) : joinGroup(thread, queue);
}

/// One side of an asynchronous access. `barrier` counts for `Queue::Signalled` alone.
CUSAN_OUT_OF_LINE void copy(Thread& thread, Place place, uint64_t size, uint32_t site, uint32_t kind, Queue queue,
                            Place barrier) {
  const Access made{place, site, kind, 0, queue};
  if (thread.id.beforeWait && !place.shared) holdAgainstPrimary(thread, made, size, false);
  shadowAll<true>(thread, made, size, groupFor(thread, queue, barrier));
}

CUSAN_OUT_OF_LINE void barrier(Thread& thread, BarrierStep step, Place place, uint32_t parity) {
  const Link object = mbarrierAt(thread, place);
  thread.follower.lock.isInformed = true;
  if (step != BarrierStep::Arrive) thread.follower.copiesArrival = {};
  if (step == BarrierStep::Init) return initialize(thread, object);
  if (isPassing(step)) {
    learnOfWait(thread);
    return passMbarrier(thread, object, parity, step == BarrierStep::Passed);
  }
  const Queue queue = step == BarrierStep::CopiesArrive ? Queue::Copies : Queue::None;
  // Only the block that has an `mbarrier` can wait for it.
  const Scope scope = place.owner == thread.id.block ? Scope::Block : Scope::Cluster;
  const Arrival arrival = arrive(thread, object, step != BarrierStep::ArriveRelaxed, queue, scope);
  if (queue == Queue::None) thread.follower.arrival = arrival;
}

/// Code without probes may do what an acquire and a release of one word can.
inline constexpr uint32_t kOfUnknownCode = kindOf(Strength::Atomic, true) | kAcquires | kReleases;

/// The part of a `Sync` that the log has to know.
CUSAN_OUT_OF_LINE void follow(Thread& thread, Sync sync, uint32_t first, uint32_t second) {
  Follower& me = thread.follower;
  const uint32_t block = thread.id.block;
  if (sync != Sync::Fence && sync != Sync::FindTiles) me.lock.isInformed |= me.lock.isHeld;
  switch (sync) {
    case Sync::FindTiles:
      me.endOfTiles = (first & largest(kSharedOffsetBits)) + (4 * kTileWords);
      return;
    case Sync::WarpExchange:
    case Sync::WarpBarrier:
      return shareInWarp(thread, first);
    case Sync::BlockBarrier:
      me.due = Due::BlockBarrier;
      return bringToBlockBarrier(thread);
    case Sync::Fence:
      passFence(thread, static_cast<Scope>(first), second);
      if ((second & kAcquires) != 0) acquireInSection(thread, static_cast<Scope>(first));
      return;
    case Sync::NamedArrive:
    case Sync::NamedSync:
      me.namedArrival =
          arrive(thread, findObject(thread, keyOf(Listed::NamedBarrier, block, first), IfAbsent::Create), true);
      if (sync == Sync::NamedSync) me.due = Due::NamedBarrier;
      return;
    case Sync::ClusterArrive:
      return arriveInCluster(thread, (first & kReleases) != 0);
    case Sync::ClusterWait:
      me.due = Due::ClusterBarrier;
      return;
    case Sync::Commit:
      return commit(thread, static_cast<Queue>(first));
    case Sync::WaitForGroups:
      if (static_cast<Queue>(first) == Queue::BulkWrites) waitForGroups(thread, Queue::BulkReads, second);
      return waitForGroups(thread, static_cast<Queue>(first), second);
    case Sync::WaitForPrimary:
      return waitForPrimary(thread);
    case Sync::Trigger:
      return triggerDependents(thread);
    case Sync::Unknown:
      releaseWord(thread, {}, kOfUnknownCode);
      me.due = Due::Word;
      me.place = {};
      me.how = kOfUnknownCode;
      return;
    default:
      return;
  }
}

template <bool kMayFollow = true>
CUSAN_INLINE void synchronize(Thread& thread, Sync sync, uint32_t first, uint32_t second) {
  Identity id = thread.id;
  if (follows<kMayFollow>(id) && sync != Sync::Unprobed && sync != Sync::Exit) follow(thread, sync, first, second);
  if (sync == Sync::BlockBarrier) {
    if (id.epoch < largest(kEpochBits)) thread.id.epoch = id.epoch + 1;
    for (WarpClock& clock : thread.clocks) restart(clock);
  } else if (sync == Sync::WarpExchange || sync == Sync::WarpBarrier) {
    meet(thread.clocks[0], first);
    if (sync == Sync::WarpBarrier) meet(thread.clocks[1], first);
  } else if (sync == Sync::Exit) {
    leaveBerth(thread, id);
  }
}

CUSAN_OUT_OF_LINE void settleWhatIsDue(Thread& thread) {
  Follower& me = thread.follower;
  const Due due = me.due;
  me.due = Due::Nothing;
  if (due == Due::Word) return observeWord(thread, me.place, me.how);
  learnOfWait(thread);
  if (due == Due::BlockBarrier) return takeFromBlockBarrier(thread);
  if (due == Due::ClusterBarrier) return passInCluster(thread);
  pass(thread, me.namedArrival, kWholeGeneration);
}

/// The acquiring half of the thread's last event. It must come before its next.
CUSAN_INLINE void settle(Thread& thread) {
  if (thread.id.traits.synchronizes != 0 && thread.follower.due != Due::Nothing) settleWhatIsDue(thread);
}

}  // namespace cusan::device
