// Release and acquire through fences and words, by PTX's memory model. A word has a list of releases for each scope:
// one for the device, and one for each cluster and block. Whoever reads the word has seen all that came before on the
// lists that its scope reaches, and acquires those that a later fence of its own reaches.
#pragma once

#include "runtime/device/log.h"

namespace cusan::device {

/// Adds the thread's last observation to what it knows. Due before that is handed on or searched.
CUSAN_OUT_OF_LINE void keepObservation(Thread& thread) {
  Follower& me = thread.follower;
  if (!me.isObserving) return;
  me.isObserving = false;
  Node node = newNode(thread, NodeType::Observation);
  node.known = me.known;
  node.observation = me.observation;
  me.known = knowledgeOf(append(thread, node));
  if (me.lock.isHeld && me.observedWord == me.lock.section.word) me.lock.observation = linkOf(me.known);
}

CUSAN_INLINE void observe(Thread& thread, uint32_t word, const Observation& seen) {
  Follower& me = thread.follower;
  const Observation& last = me.observation;
  const bool isSameWord = word == me.observedWord && seen.objects[0] >= last.objects[0] &&
                          seen.objects[1] >= last.objects[1] && seen.objects[2] >= last.objects[2];
  const bool isNothingNew =
      seen.latest[0] == last.latest[0] && seen.latest[1] == last.latest[1] && seen.latest[2] == last.latest[2];
  if ((seen.latest[0] | seen.latest[1] | seen.latest[2]) == 0) return;
  if (isNothingNew && (last.acquired || !seen.acquired)) return;
  if (!isSameWord || (last.acquired && !seen.acquired)) keepObservation(thread);
  me.observedWord = word;
  me.observation = seen;
  me.isObserving = true;
}

/// Ends a stretch of the thread's accesses, and gives all that has come before it.
CUSAN_OUT_OF_LINE void fenceHere(Thread& thread, Fence& fence) {
  keepObservation(thread);
  advance(thread);
  const WarpClock& reads = thread.clocks[0];
  const WarpClock& writes = thread.clocks[1];
  fence = {{thread.id.epoch,
            ticksOf(thread),
            {reads.floor, writes.floor},
            {reads.met, writes.met},
            {reads.heard, writes.heard}},
           thread.follower.known};
}

CUSAN_INLINE Node releaseOf(const Thread& thread, Link object, const Fence& fence, uint32_t subject) {
  Node node = newNode(thread, NodeType::Release);
  node.known = fence.known;
  node.object = object;
  node.release = {fence.cover, subject, thread.id.epoch};
  return node;
}

/// Whether a word has a list in a scope. Where a scope holds no more threads than the one before, that one's serves.
CUSAN_INLINE bool hasList(Place place, Scope scope) {
  return scope == Scope::Block || (scope == Scope::Cluster ? shape().clusterSize > 1 : !place.shared);
}

/// Cooperative groups have a word for each size of tile from 64 to 1,024 threads, with a bit for each warp.
inline constexpr uint32_t kTileWords = 5;

/// How many threads the tiles have whose barriers are in this word. 0 for any other word.
CUSAN_INLINE uint32_t tileSizeAt(const Thread& thread, Place place) {
  const uint32_t index = (static_cast<uint32_t>(place.address) + (4 * kTileWords) - thread.follower.endOfTiles) / 4;
  return place.shared && index < kTileWords ? 64U << index : 0;
}

/// A tile's bits count as a word of their own.
CUSAN_INLINE uint64_t keyOf(const Thread& thread, Place place, Scope scope) {
  if (const uint32_t size = tileSizeAt(thread, place)) {
    place.address += uint64_t{thread.id.thread / size} << kSharedOffsetBits;
  }
  const uint32_t block = thread.id.block;
  const uint32_t group = scope == Scope::Block ? block : scope == Scope::Cluster ? clusterOf(block) : 0;
  const uint64_t word =
      place.shared ? uint64_t{1} << 63 | uint64_t{place.owner} << 32 | place.address / 4 : place.address / 4;
  return keyOf(static_cast<Listed>(scope), group, word);
}

/// Before a write that is atomic or volatile.
CUSAN_OUT_OF_LINE void releaseWord(Thread& thread, Place place, uint32_t how) {
  Follower& me = thread.follower;
  const bool releases = (how & kReleases) != 0;
  const auto widest = static_cast<uint32_t>(scopeOf(how & kKindMask));
  const uint32_t word = wordOf(place);
  // A thread that spins would release the same again and again.
  if (!releases && (me.fencedScopes == 0 || me.releasedWord == word + widest)) return;
  me.releasedWord = word + widest;
  Fence own{};
  if (releases) fenceHere(thread, own);
#pragma unroll 1
  for (uint32_t scope = 0; scope <= widest && (releases || scope < me.fencedScopes); ++scope) {
    if (!hasList(place, static_cast<Scope>(scope))) continue;
    const Link object = findObject(thread, keyOf(thread, place, static_cast<Scope>(scope)), IfAbsent::Create);
    Node node = releaseOf(thread, object, releases ? own : me.fences[scope], word);
    node.scope = scope;
    push(thread, node);
  }
}

/// After a read that is atomic or volatile.
CUSAN_OUT_OF_LINE void observeWord(Thread& thread, Place place, uint32_t how) {
  // The program's read has its value, and so its writer's release is on the list.
  fence();
  Observation seen{};
  seen.acquired = (how & kAcquires) != 0;
#pragma unroll 1
  for (uint32_t scope = 0; scope <= static_cast<uint32_t>(scopeOf(how & kKindMask)); ++scope) {
    if (!hasList(place, static_cast<Scope>(scope))) continue;
    seen.objects[scope] = findObject(thread, keyOf(thread, place, static_cast<Scope>(scope)), IfAbsent::Nothing);
    seen.latest[scope] = latestOf(thread, seen.objects[scope]);
  }
  if ((seen.latest[0] | seen.latest[1] | seen.latest[2]) == 0) return;
  seen.until = latestLink(thread);
  observe(thread, wordOf(place), seen);
}

/// `order` has `kAcquires`, `kReleases` or both. A fence with `kSharedOnly` is followed as a whole one.
CUSAN_OUT_OF_LINE void passFence(Thread& thread, Scope scope, uint32_t order) {
  Follower& me = thread.follower;
  const uint32_t reach = static_cast<uint32_t>(scope) + 1;
  Fence fence{};
  fenceHere(thread, fence);
  if ((order & kSharedOnly) != 0) findObject(thread, keyOf(Listed::RestrictedFence, 0), IfAbsent::Create);
  if ((order & kAcquires) != 0) fence.known = me.known = widened(me.known, reach);
  if ((order & kReleases) == 0) return;
  for (uint32_t i = 0; i < reach; ++i) me.fences[i] = fence;
  if (me.fencedScopes < reach) me.fencedScopes = static_cast<uint8_t>(reach);
  me.releasedWord = 0;
}

}  // namespace cusan::device
