#include <algorithm>
#include <span>
#include <utility>

#include "runtime/patched/events.h"

namespace cusan::patched {
namespace {

using device::Strength;
using device::Sync;

bool isPlain(const Event& event, bool writes) {
  const auto& accesses = event.effect.accesses;
  return accesses.size() == 1 && accesses[0].queue == device::Queue::None && accesses[0].lanes == ptx::kLanes &&
         (accesses[0].how & device::kKindMask) == device::kindOf(Strength::Plain, writes);
}

/// A write that no barrier of this block bounds: one that is in flight, another block's, or one without a probe.
bool mayWriteSharedAtAnyTime(const Event& event) {
  return event.isUnfollowed || event.effect.sync == Sync::ClusterArrive ||
         std::ranges::any_of(event.effect.accesses, [](const ptx::Access& it) {
           return it.queue != device::Queue::None || it.address.space == "shared::cluster";
         });
}

/// Between two barriers with no write to shared memory, no read of it can race. That is the inner loop of most tiled
/// kernels.
void dropReadOnlyPhases(const Function& kernel, const Flow& flow, std::vector<Event>& events) {
  const size_t count = kernel.lines.size();
  std::vector<bool> isBarrier(count);
  std::vector<bool> writes(count);
  Flow::Lines starts = {0};
  for (const Event& event : events) {
    // All threads reach an aligned one at this very instruction.
    const ptx::Statement& it = flow.at(event.at);
    if (event.effect.sync == Sync::BlockBarrier && event.guards.empty() && (it.is({"bar"}) || it.has({"aligned"}))) {
      isBarrier[event.at] = true;
      starts.push_back(event.at + 1);
    }
    for (const ptx::Access& access : event.effect.accesses) {
      if (mayBeShared(access) && device::isWrite(access.how)) writes[event.at] = true;
    }
  }
  std::vector<bool> isBesideWrite(count);
  std::vector<size_t> seenFrom(count, SIZE_MAX);
  for (const size_t start : starts) {
    Flow::Lines phase = {start};
    for (size_t index = 0; index < phase.size(); ++index) {
      for (const size_t next : isBarrier[phase[index]] ? Flow::Lines() : flow.successorsOf(phase[index])) {
        if (std::exchange(seenFrom[next], start) != start) phase.push_back(next);
      }
    }
    if (std::ranges::none_of(phase, [&](size_t line) { return writes[line]; })) continue;
    for (const size_t line : phase) isBesideWrite[line] = true;
  }
  std::erase_if(events, [&](const Event& it) {
    return isPlain(it, false) && !mayBeGlobal(it.effect.accesses[0]) && !isBesideWrite[it.at];
  });
}

/// The lines that a line's results lead to through computation, and those that compute. Nothing if they are too many.
std::set<size_t> dependentsOf(const Flow& flow, size_t source) {
  constexpr size_t kMostLines = 512;
  std::set<size_t> seen;
  for (Flow::Lines pending = {source}; !pending.empty();) {
    const size_t line = pending.back();
    pending.pop_back();
    for (const Text name : flow.resultsOf(line)) {
      for (const size_t reader : flow.readersOf(name)) {
        if (seen.insert(reader).second && onlyComputes(flow.at(reader))) pending.push_back(reader);
      }
    }
    if (seen.size() > kMostLines) return {};
  }
  return seen;
}

/// Whether nothing but plain accesses and computation stands between an event and a later line.
bool runsStraight(const Flow& flow, std::span<const Event> from, size_t last) {
  for (size_t line = from[0].at + 1; line <= last; ++line) {
    if (flow.partsBlocks(line) || flow.scopeAt(line) < flow.scopeAt(from[0].origin)) return false;
  }
  for (const Event& event : from) {
    if (event.at >= last) break;
    if (!isPlain(event, false) && !isPlain(event, true)) return false;
  }
  const auto changes = [&](Text operand) {
    return std::ranges::any_of(namesIn(operand), [&](Text it) { return flow.changesBetween(it, from[0].at, last); });
  };
  return last > from[0].at && !changes(from[0].effect.accesses[0].address.base) &&
         std::ranges::none_of(from[0].guards, changes);
}

/// Where a tensor has fewer elements than its block has threads, Triton lets all of them load it, and one store what
/// follows from it. The others throw their values away, so their reads cannot matter.
void narrowDiscardedReads(const Flow& flow, std::vector<Event>& events) {
  for (auto read = events.begin(); read != events.end(); ++read) {
    if (!isPlain(*read, false)) continue;
    const std::set<size_t> dependents = dependentsOf(flow, read->origin);
    std::set<size_t> sinks = dependents;
    std::erase_if(sinks, [&](size_t line) { return onlyComputes(flow.at(line)); });
    const Text guard = sinks.empty() ? "" : flow.at(*sinks.begin()).predicate;
    const auto storesUnderGuard = [&](size_t line) {
      return flow.at(line).is({"st", "atom", "red"}) && flow.at(line).predicate == guard;
    };
    if (guard.empty() || !std::ranges::all_of(sinks, storesUnderGuard)) continue;
    const Text predicate = namesIn(guard)[0];
    if (flow.writersOf(predicate).size() != 1) continue;
    const size_t decided = flow.writersOf(predicate)[0];
    // A guard that the value itself decides does not discard it.
    if (dependents.contains(decided)) continue;
    if (decided > read->at && !runsStraight(flow, {read, events.end()}, decided + 1)) continue;
    read->at = std::max(read->at, decided + 1);
    read->guards.push_back(guard);
  }
  std::ranges::stable_sort(events, {}, &Event::at);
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
  std::erase_if(events,
                [](const Event& it) { return !it.effect.sync && !it.effect.step && it.effect.accesses.empty(); });
}

}  // namespace

void dropNeedlessAccesses(const Function& function, const Flow& flow, Events& events) {
  const bool calls = events.callsThroughPointer || !events.callees.empty();
  if (function.isKernel && !calls && std::ranges::none_of(events.all, mayWriteSharedAtAnyTime)) {
    dropReadOnlyPhases(function, flow, events.all);
  }
  narrowDiscardedReads(flow, events.all);
  dropReadsBeforeWrites(function, flow, events.all);
}

}  // namespace cusan::patched
