#include <algorithm>
#include <utility>

#include "runtime/patched/events.h"

namespace cusan::patched {
namespace {

using device::Sync;

/// A write that no barrier of this block bounds: one that is in flight, another block's, or one without a probe.
bool mayWriteSharedAtAnyTime(const Event& event) {
  return event.isUnfollowed || event.effect.sync == Sync::ClusterArrive ||
         std::ranges::any_of(event.effect.accesses, [](const ptx::Access& it) {
           return it.queue != device::Queue::None || it.address.space == "shared::cluster";
         });
}

/// The lines that can run between two barriers of a kernel.
class Phases {
 public:
  Phases(const Flow& flow, std::vector<bool> isBarrier)
      : flow_(flow), isBarrier_(std::move(isBarrier)), seen_(isBarrier_.size()) {
    std::vector<Flow::Lines> pending = {{0}};
    // Warps may wait for each other at different barriers, so those that can end one phase all begin the next.
    for (std::set<Flow::Lines> known; !pending.empty();) {
      const Flow::Lines starts = std::move(pending.back());
      pending.pop_back();
      if (starts.empty() || !known.insert(starts).second) continue;
      Flow::Lines& next = pending.emplace_back();
      for (const size_t line : all.emplace_back(reachFrom(starts))) {
        if (isBarrier_[line]) next.push_back(line + 1);
      }
      std::ranges::sort(next);
      isWhole = known.size() <= kMost;
      if (!isWhole) return;
    }
  }

  std::vector<Flow::Lines> all;
  bool isWhole = true;

 private:
  static constexpr size_t kMost = 512;

  Flow::Lines reachFrom(Flow::Lines phase) {
    for (const size_t line : phase) seen_[line] = true;
    for (size_t index = 0; index < phase.size(); ++index) {
      for (const size_t next : isBarrier_[phase[index]] ? Flow::Lines() : flow_.successorsOf(phase[index])) {
        if (!seen_[next]) phase.push_back(next);
        seen_[next] = true;
      }
    }
    for (const size_t line : phase) seen_[line] = false;
    return phase;
  }

  const Flow& flow_;
  std::vector<bool> isBarrier_;
  std::vector<bool> seen_;
};

/// Between two barriers with no write to shared memory, no read of it can race. That is the inner loop of most tiled
/// kernels.
void dropReadOnlyPhases(const Function& kernel, const Flow& flow, std::vector<Event>& events) {
  const size_t count = kernel.lines.size();
  std::vector<bool> isBarrier(count);
  std::vector<bool> writes(count);
  for (const Event& event : events) {
    if (event.effect.sync == Sync::BlockBarrier && !event.guards.empty()) return;
    if (event.effect.sync == Sync::BlockBarrier) isBarrier[event.at] = true;
    for (const ptx::Access& access : event.effect.accesses) {
      if (mayBeShared(access) && device::isWrite(access.how)) writes[event.at] = true;
    }
  }
  const Phases phases(flow, std::move(isBarrier));
  if (!phases.isWhole) return;
  std::vector<bool> isBesideWrite(count);
  for (const Flow::Lines& phase : phases.all) {
    if (std::ranges::none_of(phase, [&](size_t line) { return writes[line]; })) continue;
    for (const size_t line : phase) isBesideWrite[line] = true;
  }
  std::erase_if(events, [&](const Event& it) {
    return isPlain(it, false) && !mayBeGlobal(it.effect.accesses[0]) && !isBesideWrite[it.origin];
  });
}

bool onOneLine(const Location* a, const Location* b) {
  return a != nullptr && b != nullptr && a->file == b->file && a->line == b->line && a->line != 0 &&
         (a->caller == b->caller || onOneLine(a->caller, b->caller));
}

/// In `x += 1`, whatever races with the read races with the write.
void dropReadsBeforeWrites(const Function& function, const Flow& flow, std::vector<Event>& events) {
  constexpr ptrdiff_t kFarthest = 16;
  for (auto read = events.begin(); read != events.end(); ++read) {
    if (!isPlain(*read, false)) continue;
    const ptx::Access& from = read->effect.accesses[0];
    const auto end = read + std::min(kFarthest, events.end() - read);
    const auto write = std::find_if(read, end, [&](const Event& it) {
      if (!isPlain(it, true)) return false;
      const ptx::Access& to = it.effect.accesses[0];
      return to.address.base == from.address.base && to.address.offset == from.address.offset &&
             to.address.space == from.address.space && to.size == from.size && it.guards == read->guards &&
             onOneLine(function.lines[it.origin].location, function.lines[read->origin].location);
    });
    if (write == end || !runsStraight(flow, {read, events.end()}, write->at)) continue;
    // Two updates that write the same value have lost one of them, which is no harmless race.
    write->effect.accesses[0].how &= ~device::kHasValue;
    read->effect.accesses.clear();
  }
  std::erase_if(events, [](const Event& it) {
    return !it.effect.sync && !it.effect.step && it.sets.empty() && it.effect.accesses.empty();
  });
}

}  // namespace

void dropNeedlessAccesses(const Function& function, const Flow& flow, Events& events) {
  const bool calls = events.callsThroughPointer || !events.callees.empty();
  const auto isStep = [](const Event& it) { return it.effect.step.has_value(); };
  if (function.isKernel && !calls && std::ranges::none_of(events.all, isStep)) {
    std::erase_if(events.all, [](const Event& it) { return it.effect.servesMbarriers; });
  }
  // Then a generic address may be in another block's shared memory.
  const bool maps = std::ranges::any_of(function.lines, [](const Line& it) { return it.statement.is({"mapa"}); });
  if (function.isKernel && !calls && !maps && std::ranges::none_of(events.all, mayWriteSharedAtAnyTime)) {
    dropReadOnlyPhases(function, flow, events.all);
  }
  dropReadsBeforeWrites(function, flow, events.all);
}

}  // namespace cusan::patched
