// What the lines of a function mean to the detector.
#pragma once

#include <deque>
#include <set>
#include <span>

#include "runtime/patched/flow.h"
#include "runtime/ptx/effects.h"

namespace cusan::patched {

struct Event {
  /// The line that it is told before, and the one that makes it. They differ for a read that is told later.
  size_t at;
  size_t origin;
  ptx::Effect effect;
  /// Predicates such as `!p`, which must all hold.
  ptx::Texts guards{};
  /// Its instruction has no probe, and the effect only stands in for it.
  bool isUnfollowed = false;
  bool endsGridBarrier = false;
  /// One of `Events::flags`, which it sets.
  Text sets{};
};

/// The operands of `call (result), target, (arguments), prototype`.
struct CallParts {
  Text beforeTarget;
  Text target;
  Text arguments;
  Text prototype;

  static CallParts of(const Line& line);
};

struct Events {
  /// In the order of their lines, and without accesses to memory that no other thread can write.
  std::vector<Event> all;
  /// The functions of the image that it calls by name.
  std::set<Text> callees;
  bool callsThroughPointer = false;
  /// Whether it spins on global memory, and so may wait for blocks that must all run at once.
  bool mayWaitForBlocks = false;
  /// The names of instructions that have no probe.
  std::set<Text> unfollowed;
  std::set<Text> unseenReads;
  /// Predicates that start false, and say whether a read that is told later has been made.
  ptx::Texts flags;
  /// What the events refer to that the module does not hold.
  std::deque<std::string> texts;
};

/// Those that the driver supplies, which take no thread's state.
using SystemFunctions = std::set<Text>;

Events eventsOf(const Function& function, const Flow& flow, const SystemFunctions& system);

/// Leaves out what a thread reads only to throw it away, as compilers make it do where the source reads nothing.
void narrowDiscardedReads(const Module& module, const Flow& flow, Events& events);

/// Drops the accesses that cannot race, or whose races another access shows.
void dropNeedlessAccesses(const Function& function, const Flow& flow, Events& events);

/// Whether an event is one plain access of the thread's own.
bool isPlain(const Event& event, bool writes);
/// Whether nothing but plain accesses and computation stands between the first event and a later line.
bool runsStraight(const Flow& flow, std::span<const Event> from, size_t last);

bool mayBeGlobal(const ptx::Access& access);
bool mayBeShared(const ptx::Access& access);
inline device::Strength strengthOf(const ptx::Access& access) {
  return device::strengthOf(access.how & device::kKindMask);
}

}  // namespace cusan::patched
