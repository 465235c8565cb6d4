// Asynchronous accesses. Each belongs to a numbered group of its thread, and is in flight until the thread waits for
// that group or another sees it arrive at a barrier. After the wait it counts as an access that the thread made there.
#pragma once

#include "runtime/device/log.h"

namespace cusan::device {

/// The group that an access joins now.
CUSAN_INLINE uint32_t joinGroup(Thread& thread, Queue queue) {
  Follower& me = thread.follower;
  const auto index = static_cast<uint32_t>(queue);
  me.usedGroups[index] = me.openGroup[index] + 1;
  return me.openGroup[index];
}

CUSAN_INLINE void commit(Thread& thread, Queue queue) {
  ++thread.follower.openGroup[static_cast<uint32_t>(queue)];
  if (queue == Queue::BulkWrites) ++thread.follower.openGroup[static_cast<uint32_t>(Queue::BulkReads)];
}

CUSAN_OUT_OF_LINE void waitForGroups(Thread& thread, Queue queue, uint32_t mayFly) {
  Follower& me = thread.follower;
  const auto index = static_cast<uint32_t>(queue);
  const uint32_t first = me.waitedGroups[index];
  if (me.openGroup[index] - first <= mayFly) return;
  me.waitedGroups[index] = me.openGroup[index] - mayFly;
  if (me.usedGroups[index] <= first) return;
  Node node = newNode(thread, NodeType::Completion);
  node.queue = queue;
  node.completion = {first, me.waitedGroups[index], thread.id.epoch, ticksOf(thread)};
  appendAsOwn(thread, node);
}

CUSAN_INLINE bool hasWaitedFor(const Thread& thread, Record access) {
  return access.block == thread.id.block && sharesGroups(access, thread.id.thread) &&
         stampOf(access) < thread.follower.waitedGroups[access.queue];
}

/// Turns an asynchronous access into the one that it became at its wait, or empties it if there has been none. False if
/// that is too long ago to find: it is then a later wait's, if any.
CUSAN_OUT_OF_LINE bool complete(const Thread& thread, Record& access) {
  constexpr uint32_t kMostSteps = 1 << 12;
  const Record flying = access;
  access = {};
  if (flying.queue == static_cast<uint32_t>(Queue::Signalled)) return true;
  Link link = latestListed(thread, keyOf(Listed::OfThread, flying.block, flying.thread));
  Node node{};
  for (uint32_t steps = 0; link != 0; link = node.links.earlierOfThread) {
    if (++steps == kMostSteps) return false;
    read(thread, link, node);
    if (node.type != NodeType::Completion || static_cast<uint32_t>(node.queue) != flying.queue) continue;
    if (node.completion.end <= stampOf(flying)) break;
    access = flying;
    access.queue = 0;
    access.epoch = node.completion.epoch;
    access.tick = node.completion.at[isWrite(flying.kind) ? 1 : 0];
    if (node.completion.first <= stampOf(flying)) break;
  }
  return true;
}

}  // namespace cusan::device
