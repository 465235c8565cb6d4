#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>

#include "pass/probes/copies.h"
#include "pass/probes/events.h"

using namespace llvm;
using cusan::device::isWrite;

namespace cusan::probes {
namespace {

using EventsByBlock = DenseMap<const BasicBlock*, MutableArrayRef<Event>>;

EventsByBlock groupByBlock(MutableArrayRef<Event> events) {
  EventsByBlock groups;
  while (!events.empty()) {
    const BasicBlock* block = events.front().at->getParent();
    groups[block] = events.take_while([&](const Event& event) { return event.at->getParent() == block; });
    events = events.drop_front(groups[block].size());
  }
  return groups;
}

/// The events that threads can reach before an aligned barrier stops them, and the barriers that can.
struct Phase {
  SmallVector<Event*> events;
  SmallVector<const Event*> ends;
};

/// From the start of `rest`, in `block`.
Phase phaseFrom(const BasicBlock* block, MutableArrayRef<Event> rest, const EventsByBlock& groups) {
  Phase phase;
  SmallPtrSet<const BasicBlock*, 16> seen;
  SmallVector<std::pair<const BasicBlock*, MutableArrayRef<Event>>> pending = {{block, rest}};
  while (!pending.empty()) {
    const auto [current, events] = pending.pop_back_val();
    const auto before = events.take_until([](const Event& event) { return event.aligned; });
    for (Event& event : before) phase.events.push_back(&event);
    if (before.size() < events.size()) {
      phase.ends.push_back(&events[before.size()]);
      continue;
    }
    for (const BasicBlock* next : successors(current)) {
      if (seen.insert(next).second) pending.emplace_back(next, groups.lookup(next));
    }
  }
  return phase;
}

bool mayWriteShared(const Event* event) {
  return any_of(event->accesses, [](const Access& it) { return it.mayBeShared && isWrite(it.how); });
}

/// Whether shared memory may be written in a phase that has no write of its own: by a copy from an earlier phase, by
/// another block, or by warps that have parts of their own to play.
bool reachesAcrossPhases(const Event& event) {
  using device::Sync;
  const bool splitsBlock = event.sync == Sync::NamedArrive || event.sync == Sync::NamedSync || event.step;
  return splitsBlock || event.callsCopy || event.unprobed || event.sync == Sync::Unknown ||
         any_of(event.accesses, [](const Access& it) { return it.mayBeRemote || it.isAsynchronous(); });
}

/// Warps may come to one barrier by different instructions, and so be in different phases at once. `starts` has the
/// index of the phase that each barrier begins.
IntEqClasses simultaneousOf(ArrayRef<Phase> phases, const DenseMap<const Event*, unsigned>& starts) {
  IntEqClasses together(phases.size());
  for (bool joined = true; std::exchange(joined, false);) {
    DenseMap<unsigned, unsigned> successors;
    for (const auto& [index, phase] : enumerate(phases)) {
      for (const Event* end : phase.ends) {
        const unsigned next = starts.lookup(end);
        const unsigned other = successors.try_emplace(together.findLeader(index), next).first->second;
        joined |= together.findLeader(next) != together.findLeader(other);
        together.join(next, other);
      }
    }
  }
  return together;
}

/// Between two barriers with no write to shared memory, no read of it can race. That is the inner loop of most tiled
/// kernels.
void dropReadOnlyPhases(Function& kernel, std::vector<Event>& events) {
  if (any_of(events, reachesAcrossPhases)) return;
  const EventsByBlock groups = groupByBlock(events);
  std::vector<Phase> phases = {phaseFrom(&kernel.getEntryBlock(), groups.lookup(&kernel.getEntryBlock()), groups)};
  DenseMap<const Event*, unsigned> starts;
  for (const auto& [block, inBlock] : groups) {
    for (size_t i = 0; i < inBlock.size(); ++i) {
      if (!inBlock[i].aligned) continue;
      starts[&inBlock[i]] = phases.size();
      phases.push_back(phaseFrom(block, inBlock.drop_front(i + 1), groups));
    }
  }
  const IntEqClasses together = simultaneousOf(phases, starts);
  std::vector<bool> writes(phases.size());
  for (const auto& [index, phase] : enumerate(phases)) {
    if (any_of(phase.events, mayWriteShared)) writes[together.findLeader(index)] = true;
  }
  SmallPtrSet<const Event*, 32> besideWrites;
  for (const auto& [index, phase] : enumerate(phases)) {
    if (writes[together.findLeader(index)]) besideWrites.insert(phase.events.begin(), phase.events.end());
  }
  for (Event& event : events) {
    if (besideWrites.contains(&event)) continue;
    erase_if(event.accesses, [](const Access& access) { return !access.mayBeGlobal && !access.observes(); });
  }
}

bool isPlain(const Event& event, bool writes) {
  return event.accesses.size() == 1 && !event.accesses[0].isAsynchronous() && event.guard == nullptr &&
         event.accesses[0].how == device::kindOf(device::Strength::Plain, writes);
}

bool onOneLine(const DILocation* a, const DILocation* b) {
  return a != nullptr && b != nullptr && a->getLine() == b->getLine() && a->getScope() == b->getScope() &&
         a->getInlinedAt() == b->getInlinedAt();
}

/// In `x += 1`, whatever races with the read races with the write.
void dropReadsBeforeWrites(std::vector<Event>& events) {
  for (auto read = events.begin(); read != events.end(); ++read) {
    if (!isPlain(*read, false)) continue;
    for (auto next = read + 1; next != events.end() && next->at->getParent() == read->at->getParent(); ++next) {
      if (next->sync || next->step || next->callsCopy || next->mayAcquire()) break;
      if (!isPlain(*next, true) || !onOneLine(read->at->getDebugLoc(), next->at->getDebugLoc())) continue;
      Access& write = next->accesses[0];
      if (write.pointer != read->accesses[0].pointer || write.size != read->accesses[0].size) continue;
      // Two updates that write the same value have lost one of them, which is no harmless race.
      write.written = nullptr;
      read->accesses.clear();
      break;
    }
  }
}

}  // namespace

void dropNeedlessAccesses(Function& function, std::vector<Event>& events) {
  const auto mayArrive = [](const Event& event) { return event.step || event.callsCopy; };
  if (function.hasFnAttribute(kKernelCopy) && none_of(events, mayArrive)) {
    erase_if(events, [](const Event& event) { return event.servesMbarriers; });
  }
  if (function.hasFnAttribute(kKernelCopy)) dropReadOnlyPhases(function, events);
  dropReadsBeforeWrites(events);
}

}  // namespace cusan::probes
