// Barriers, as far as the log is concerned. Those of a whole block or warp order accesses by clocks, and only have to
// share what their threads have acquired. Named barriers, cluster barriers and `mbarrier`s are lists of releases.
#pragma once

#include "runtime/device/releases.h"

namespace cusan::device {

/// The list that a block's threads add to as they leave an epoch. It stays as it is throughout the next.
CUSAN_INLINE uint64_t keyOfEpoch(const Thread& thread, uint32_t epoch) {
  return keyOf(Listed::BlockBarrier, thread.id.block, epoch % 2);
}

CUSAN_OUT_OF_LINE void bringToBlockBarrier(Thread& thread) {
  keepObservation(thread);
  if (thread.follower.known == thread.follower.common) return;
  Node node = newNode(thread, NodeType::Join);
  node.known = thread.follower.known;
  node.object = findObject(thread, keyOfEpoch(thread, thread.id.epoch), IfAbsent::Create);
  push(thread, node);
}

CUSAN_INLINE void takeFromBlockBarrier(Thread& thread) {
  Follower& me = thread.follower;
  const Link latest = latestListed(thread, keyOfEpoch(thread, thread.id.epoch - 1));
  if (latest > linkOf(me.common)) me.known = me.common = knowledgeOf(latest);
}

/// For each of `lanes`: leaves them all knowing what any knew.
CUSAN_OUT_OF_LINE void shareInWarp(Thread& thread, uint32_t lanes) {
  Follower& me = thread.follower;
  keepObservation(thread);
  if (thread.primary != 0 && orInWarp(lanes, thread.id.beforeWait ? 0 : 1) != 0) thread.id.beforeWait = false;
  const Knowledge mine = me.known == me.common ? 0 : me.known;
  Knowledge joined = maxInWarp(lanes, mine);
  if (joined == 0) return;
  const bool leads = maxInWarp(lanes, thread.id.thread) == thread.id.thread;
  for (Knowledge next = joined; (next = maxInWarp(lanes, mine < next ? mine : 0)) != 0;) {
    Node node = newNode(thread, NodeType::Join);
    node.known = joined;
    node.links.earlier = next;
    joined = maxInWarp(lanes, leads ? knowledgeOf(append(thread, node)) : 0);
  }
  me.known = joined;
}

/// Arrivals are not counted. The first thread to come out of a phase closes it: nobody can arrive at the next until
/// some thread has come out.
struct Phase {
  /// The phases that are closed, modulo 64.
  uint64_t generation : 6;
  /// An `mbarrier` may come from before a grid barrier, in any phase.
  uint64_t isInitialized : 1;
  /// Some wait did not tell its phase, so every wait takes all arrivals so far.
  uint64_t isUncounted : 1;
  /// The last arrival of the last closed phase, and the latest link at its closing.
  uint64_t latest : 28;
  uint64_t until : 28;
};

CUSAN_INLINE Phase phaseIn(uint64_t word) { return __builtin_bit_cast(Phase, word); }

CUSAN_INLINE Link mbarrierAt(const Thread& thread, Place place) {
  return findObject(thread, keyOf(Listed::Mbarrier, place.shared ? place.owner : 0, place.address), IfAbsent::Create);
}

CUSAN_INLINE void initialize(Thread& thread, Link barrier) {
  if (barrier == 0) return;
  Phase phase{};
  phase.isInitialized = 1;
  store(&objectAt(thread, barrier).phase, __builtin_bit_cast(uint64_t, phase));
  fence();
}

/// A relaxed arrival hands on what came before the thread's last fence of `scope`, which holds those who wait. With a
/// queue, the arrival is that of a group of asynchronous accesses.
CUSAN_OUT_OF_LINE Arrival arrive(Thread& thread, Link barrier, bool releases, Queue queue = Queue::None,
                                 Scope scope = Scope::Block) {
  Follower& me = thread.follower;
  if (barrier == 0) return {};
  Fence fence = me.fences[static_cast<uint32_t>(scope)];
  if (releases) fenceHere(thread, fence);
  const uint32_t group = queue == Queue::None ? 0 : me.openGroup[static_cast<uint32_t>(queue)]++;
  Node node = releaseOf(thread, barrier, fence, group);
  node.queue = queue;
  const uint32_t multiplied = me.waitedGroups[static_cast<uint32_t>(Queue::Matrix)];
  if (queue == Queue::None && multiplied != 0) {
    node.queue = Queue::Matrix;
    node.release.subject = multiplied - 1;
  }
  if (releases || me.fencedScopes > static_cast<uint32_t>(scope)) push(thread, node);
  return {barrier, static_cast<uint32_t>(phaseIn(load(&objectAt(thread, barrier).phase)).generation)};
}

/// The group of the thread's copies that complete in the barrier's open phase. It arrives with the first of them.
CUSAN_INLINE uint32_t groupOfPhase(Thread& thread, Link barrier) {
  Follower& me = thread.follower;
  const bool hasArrived = barrier != 0 && me.copiesArrival.barrier == barrier &&
                          me.copiesArrival.generation == phaseIn(load(&objectAt(thread, barrier).phase)).generation;
  if (!hasArrived) me.copiesArrival = arrive(thread, barrier, true, Queue::Signalled);
  return me.openGroup[static_cast<uint32_t>(Queue::Signalled)] - 1;
}

/// After a wait for the phase whose generation, in the bits of `mask`, is the arrival's. No bits if it is not known.
/// A wait that is relaxed leaves it to a later fence to acquire.
CUSAN_OUT_OF_LINE void pass(Thread& thread, Arrival awaited, uint32_t mask, bool acquires = true) {
  if (awaited.barrier == 0) return;
  fence();
  uint64_t* word = &objectAt(thread, awaited.barrier).phase;
  const uint64_t before = load(word);
  Phase phase = phaseIn(before);
  if (phase.isUncounted != 0 || ((phase.generation ^ awaited.generation) & mask) == 0) {
    ++phase.generation;
    phase.isUncounted |= mask == 0 ? 1 : 0;
    phase.latest = latestOf(thread, awaited.barrier);
    fence();
    phase.until = latestLink(thread);
    if (isLogFull(thread)) return;
    const uint64_t found = compareAndSwap(word, before, __builtin_bit_cast(uint64_t, phase));
    if (found != before && phase.isUncounted == 0) phase = phaseIn(found);
  }
  const auto latest = static_cast<Link>(phase.latest);
  observe(thread, awaited.barrier, {{awaited.barrier}, {latest}, static_cast<Link>(phase.until), acquires, true, 0});
}

inline constexpr uint32_t kWholeGeneration = 63;

CUSAN_INLINE void passMbarrier(Thread& thread, Link barrier, uint32_t parity, bool acquires) {
  Arrival& own = thread.follower.arrival;
  if (barrier == 0 || phaseIn(load(&objectAt(thread, barrier).phase)).isInitialized == 0) {
    pass(thread, {barrier, 0}, 0, acquires);
  } else if (parity != kUnknownParity) {
    pass(thread, {barrier, parity}, 1, acquires);
  } else {
    pass(thread, {barrier, own.generation}, own.barrier == barrier ? kWholeGeneration : 0, acquires);
  }
  if (own.barrier == barrier) own = {};
}

CUSAN_INLINE Link ownBlocksArrivals(const Thread& thread, IfAbsent ifAbsent) {
  const uint32_t generation = thread.follower.clusterArrival.generation;
  return findObject(thread, keyOf(Listed::ClusterBarrierInBlock, thread.id.block, generation), ifAbsent);
}

/// After a fence for the block alone, a relaxed arrival still hands something on to the thread's own block.
CUSAN_OUT_OF_LINE void arriveInCluster(Thread& thread, bool releases) {
  Follower& me = thread.follower;
  const Link barrier = findObject(thread, keyOf(Listed::ClusterBarrier, clusterOf(thread.id.block)), IfAbsent::Create);
  me.clusterArrival = arrive(thread, barrier, releases, Queue::None, Scope::Cluster);
  if (releases || me.fencedScopes == 0) return;
  push(thread, releaseOf(thread, ownBlocksArrivals(thread, IfAbsent::Create), me.fences[0], 0));
}

CUSAN_OUT_OF_LINE void passInCluster(Thread& thread) {
  pass(thread, thread.follower.clusterArrival, kWholeGeneration);
  const Link own = ownBlocksArrivals(thread, IfAbsent::Nothing);
  if (own != 0) observe(thread, own, {{own}, {latestOf(thread, own)}, latestLink(thread), true, true, 0});
}

}  // namespace cusan::device
