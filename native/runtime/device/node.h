// What the log holds. Its nodes form a graph whose edges lead back in time: from what a thread knows, through the words
// and barriers that it has looked at, to the releases that were made there.
#pragma once

#include <type_traits>

#include "runtime/device/machine.h"

namespace cusan::device {

/// A node's place in its launch's part of the log, from 1. A later node has a greater one.
using Link = uint32_t;

/// A node, and in the lowest two bits how widely the thread has acquired since: 0, or one more than a `Scope`.
using Knowledge = uint32_t;
constexpr Knowledge knowledgeOf(Link link, uint32_t reach = 0) { return link << 2 | reach; }
constexpr Link linkOf(Knowledge knowledge) { return knowledge >> 2; }
constexpr uint32_t reachOf(Knowledge knowledge) { return knowledge & 3; }
constexpr Knowledge widened(Knowledge knowledge, uint32_t reach) {
  return knowledge != 0 && reach > reachOf(knowledge) ? knowledgeOf(linkOf(knowledge), reach) : knowledge;
}

/// A thread's two clocks: for reads, and for writes.
using Ticks = std::array<uint16_t, 2>;

/// The accesses of a block that barriers had put before one of its threads. The fields are `WarpClock`'s.
struct Cover {
  uint32_t epoch;
  Ticks tick;
  Ticks floor;
  Ticks met;
  std::array<uint32_t, 2> heard;
};

/// A thread hands on what came before it.
struct Release {
  Cover cover;
  /// The word that it writes, or the group of the asynchronous accesses whose end this is.
  uint32_t subject;
  /// When it does so. The cover may be that of an earlier fence.
  uint32_t epoch;
};

/// A thread has read a word, or passed a barrier. In each scope, it has seen the releases of one object.
struct Observation {
  std::array<Link, kScopes> objects;
  std::array<Link, kScopes> latest;
  /// No release that it has seen is later.
  Link until;
  /// Whether it needs no fence after it.
  bool acquired;
  bool ofBarrier;
  uint16_t unused;
};

/// A thread has waited for its groups from `first` to before `end`.
struct Completion {
  uint32_t first;
  uint32_t end;
  uint32_t epoch;
  Ticks at;
};

/// A thread has held a lock, within one epoch.
struct Section {
  uint32_t word;
  /// What the word held when it was taken.
  uint32_t value;
  uint32_t epoch;
  Ticks taken;
  /// For each scope, its first acquire after that.
  std::array<Ticks, kScopes> acquired;
  Ticks left;
};

/// The head of a list of nodes: those of a word in a scope, a barrier, a block or a thread.
struct Object {
  uint64_t key;
  /// The object before it in its bucket, as a count of all nodes.
  uint64_t next;
  /// A barrier's `Phase`.
  uint64_t phase;
  Link latest;
  /// In place of padding, which clang does not copy when it returns a `Node` on the device.
  uint32_t unused;
};

enum class NodeType : uint8_t { Join, Release, Observation, Completion, Section, Object };

/// A node that joins a list learns these only once others can see it, so they are written last, and at once.
struct alignas(16) Links {
  /// The node before it in its object's list.
  Knowledge earlier;
  /// No node that can be reached from it is later. 0 until it is written.
  Link linkedAt;
  Link earlierOfThread;
  Link earlierOfBlock;
};

inline constexpr uint32_t kNoScope = kScopes;

struct Node {
  Links links;
  NodeType type;
  Queue queue;
  uint16_t thread;
  uint32_t block : kBlockBits;
  /// That of a word's list. Else `kNoScope`.
  uint32_t scope : 32 - kBlockBits;
  /// What its thread knew.
  Knowledge known;
  Link object;
  union {
    Release release;
    Observation observation;
    Completion completion;
    Section section;
    Object list;
  };
};
static_assert(sizeof(Node) == kNodeBytes && std::has_unique_object_representations_v<Object>);

}  // namespace cusan::device
