// The log of a launch's synchronization: how nodes are taken, found and put on lists. All launches share one ring. A
// launch that has seen three quarters of it go by adds no more, and judges nothing by it.
#pragma once

#include "runtime/device/thread.h"

namespace cusan::device {

CUSAN_INLINE Link roomIn(const Log& log) { return 3U << (log.bits - 2); }

CUSAN_INLINE Node* nodeAt(const Thread& thread, Link link) {
  const Log& log = context(thread).log;
  return log.nodes + ((thread.follower.logStart + link) & largest(log.bits));
}

/// The latest link, or `roomIn` the log if it is full.
CUSAN_INLINE Link latestLink(const Thread& thread) {
  const uint64_t used = load(&context(thread).state->logged) - thread.follower.logStart;
  return used < roomIn(context(thread).log) ? static_cast<Link>(used) : roomIn(context(thread).log);
}

CUSAN_INLINE bool isLogFull(const Thread& thread) { return latestLink(thread) == roomIn(context(thread).log); }

/// The first of `count` new links. 0 if the log is full.
CUSAN_INLINE Link takeLink(const Thread& thread, uint32_t count = 1) {
  const uint64_t link = add(&context(thread).state->logged, count) + 1 - thread.follower.logStart;
  return link + count <= roomIn(context(thread).log) ? static_cast<Link>(link) : 0;
}

CUSAN_INLINE Node newNode(const Thread& thread, NodeType type) {
  Node node{};
  node.type = type;
  node.thread = static_cast<uint16_t>(thread.id.thread);
  node.block = thread.id.block;
  node.scope = kNoScope;
  return node;
}

CUSAN_OUT_OF_LINE void write(const Thread& thread, Link link, const Node& node) {
  storeAll(nodeAt(thread, link), node);
  fence();
}

/// Whoever is linking a node is running and waits for nothing, so this ends.
CUSAN_OUT_OF_LINE void read(const Thread& thread, Link link, Node& node) {
  do {
    node = loadAll(nodeAt(thread, link));
  } while (node.links.linkedAt == 0 && !isLogFull(thread));
}

/// Adds a node that is on no object's list. 0 if the log is full.
CUSAN_INLINE Link append(const Thread& thread, Node& node) {
  node.links.linkedAt = takeLink(thread);
  if (node.links.linkedAt != 0) write(thread, node.links.linkedAt, node);
  return node.links.linkedAt;
}

/// What a list is of. The first three are a word's releases in each `Scope`.
enum class Listed : uint8_t {
  Mbarrier = kScopes,
  NamedBarrier,
  ClusterBarrier,
  /// What threads brought to a block barrier.
  BlockBarrier,
  /// A thread's releases, completions and sections.
  OfThread,
  /// A block's releases.
  OfBlock,
  /// Exists once a thread of the cluster has waited for the primary launch.
  Waited,
  /// Has a link once a thread of the block has triggered the next launch before that.
  Triggered,
  /// What a block's threads brought to a phase of their cluster's barrier, for their own block alone.
  ClusterBarrierInBlock,
  /// Exists once any thread has passed a fence with `kSharedOnly`.
  RestrictedFence,
};

CUSAN_INLINE uint64_t keyOf(Listed listed, uint32_t block, uint64_t which = 0) {
  return mix(uint64_t{block} << 8 | static_cast<uint32_t>(listed), which);
}

CUSAN_INLINE Object& objectAt(const Thread& thread, Link link) { return nodeAt(thread, link)->list; }

enum class IfAbsent : uint8_t { Nothing, Create };

/// The launch's object with this key, or 0.
CUSAN_OUT_OF_LINE Link findObject(const Thread& thread, uint64_t key, IfAbsent ifAbsent) {
  constexpr uint32_t kLongestBucket = 256;
  const Log& log = context(thread).log;
  const uint64_t start = thread.follower.logStart;
  key = mix(key, thread.id.launch);
  uint64_t* bucket = log.buckets + (key >> (64 - log.bits));
  for (;;) {
    const uint64_t first = load(bucket);
    uint64_t at = first;
    for (uint32_t steps = 0; at > start && steps < kLongestBucket; ++steps) {
      const Words entry = load(reinterpret_cast<const Words*>(&log.nodes[at & largest(log.bits)].list));
      if (entry.low == key) return static_cast<Link>(at - start);
      at = entry.high;
    }
    // Taken after the bucket was read, so that a bucket runs from later objects to earlier ones.
    const Link link = ifAbsent == IfAbsent::Create ? takeLink(thread) : 0;
    if (link == 0) return 0;
    Node node = newNode(thread, NodeType::Object);
    node.list = {key, first, 0, 0, 0};
    write(thread, link, node);
    if (compareAndSwap(bucket, first, start + link) == first) return link;
  }
}

CUSAN_INLINE Link latestOf(const Thread& thread, Link object) {
  return object != 0 ? load(&objectAt(thread, object).latest) : 0;
}

/// The latest node on a list, or 0.
CUSAN_INLINE Link latestListed(const Thread& thread, uint64_t key) {
  return latestOf(thread, findObject(thread, key, IfAbsent::Nothing));
}

/// Makes `link` the latest of the thread's own list, which no other thread adds to.
CUSAN_OUT_OF_LINE void listAsOwn(Thread& thread, Link link) {
  Follower& me = thread.follower;
  if (me.ownList == 0) {
    me.ownList = findObject(thread, keyOf(Listed::OfThread, thread.id.block, thread.id.thread), IfAbsent::Create);
  }
  if (link == 0 || me.ownList == 0) return;
  me.latestOwn = link;
  store(&objectAt(thread, me.ownList).latest, link);
  fence();
}

CUSAN_INLINE void appendAsOwn(Thread& thread, Node& node) {
  node.links.earlierOfThread = thread.follower.latestOwn;
  listAsOwn(thread, append(thread, node));
}

/// Puts a node on its object's list, and a release on those of its thread and block too. An exchange never has to try
/// again, however many threads come at once.
CUSAN_OUT_OF_LINE void push(Thread& thread, const Node& node) {
  Follower& me = thread.follower;
  const bool isRelease = node.type == NodeType::Release;
  if (isRelease && me.blockList == 0) {
    me.blockList = findObject(thread, keyOf(Listed::OfBlock, thread.id.block), IfAbsent::Create);
  }
  const Link link = takeLink(thread);
  if (link == 0 || node.object == 0) return;
  write(thread, link, node);
  Links links{knowledgeOf(exchange(&objectAt(thread, node.object).latest, link)), 0, me.latestOwn, 0};
  if (isRelease) links.earlierOfBlock = exchange(&objectAt(thread, me.blockList).latest, link);
  fence();
  links.linkedAt = latestLink(thread);
  storeAll(&nodeAt(thread, link)->links, links);
  if (isRelease) listAsOwn(thread, link);
}

}  // namespace cusan::device
