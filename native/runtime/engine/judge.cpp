#include "runtime/engine/judge.h"

#include "runtime/report/callers.h"
#include "runtime/report/counters.h"
#include "runtime/report/gaps.h"

namespace cusan {
namespace {

/// How many launches are watched at a place that has come near a race.
constexpr uint32_t kLooksAfterAlert = 4;

uint32_t surprisesOf(const Race& race) {
  uint32_t sum = 0;
  for (const Operation* operation : {race.current.operation, race.previous.operation}) {
    if (operation->basis == Basis::Reused) sum += operation->lookout->surprises;
  }
  return sum;
}

std::array<uint32_t, 2> agreementsOf(const Race& race) {
  const auto of = [](const RaceSide& side) {
    return side.operation->lookout ? side.operation->lookout->agreements : 0;
  };
  return {of(race.current), of(race.previous)};
}

void alert(Lookout* lookout) {
  if (lookout != nullptr && !std::exchange(lookout->contended, true)) lookout->looksDue = kLooksAfterAlert;
}

bool isOfNewerTensor(const Allocation& allocation, const Access& access) {
  return allocation.tensorSince.value_or(0) >= access.serial;
}

/// A library fills its own tables by blocking copies, and PyTorch seeds its generators in the stream that it is about
/// to capture. Neither waits for that, and the program cannot.
bool isOwnSetUp(const Operation& operation, const std::optional<Allocation>& allocation) {
  if (operation.graph != 0) return false;
  const Caller caller = callerOf(operation.stack);
  if (caller != Caller::NvidiaLibrary) return caller == Caller::CaptureSetUp;
  return operation.copies && operation.stream.kind == StreamName::Kind::Default && allocation &&
         (allocation->variable != nullptr || callerOf(allocation->stack) == caller);
}

void admitUnchecked(const char* name, const char* other) {
  writeGap(Gap::UncheckedWork, Words() << "Work that was not checked could have raced with " << other << ": " << name);
}

}  // namespace

void Judge::track(const Touch& touch, uint32_t operation, const Standing& standing) {
  const auto& [moment, clock, over] = standing;
  count(Counter::BytesTracked, touch.region.size());
  if (busyBeside(clock, over)) {
    if (const char* name = unchecked_.beside(clock, over)) admitUnchecked(name, touch.operation.name);
    if (accesses_.meetsDropped(touch.region.hull(), clock, over)) {
      writeGap(Gap::TooManyRanges,
               "Too many different ranges were pending at once, and some that were dropped could have raced.");
    }
    alertNeighbours(touch, standing);
  }
  accessed_.note(moment, touch.operation.name, touch.region.hull());
  const Access access{moment,
                      touch.direction,
                      operation,
                      ++serial_,
                      touch.operation.stack,
                      touch.operation.basis == Basis::Exact && touch.operation.someOf == 0,
                      unseenOrder_.waitBefore(clock) != nullptr};
  const Allocation* written =
      touch.direction != Direction::Read ? allocations_.find(touch.region.hull().begin) : nullptr;
  if (written != nullptr) std::tie(written->written, written->copiedTo) = std::pair(serial_, touch.operation.copies);
  for (const Conflict& conflict : accesses_.record(touch.region, access, clock, over)) {
    judge(operations_[operation], touch.direction, conflict, standing);
  }
  if (const uint64_t dropped = accesses_.takeDropped()) count(Counter::DroppedOperations, dropped);
}

void Judge::trackUnchecked(const char* name, const Standing& standing) {
  if (const char* other = accessed_.beside(standing.clock, standing.over)) admitUnchecked(name, other);
  accessed_.note(standing.moment, "other work that was not checked");
  unchecked_.note(standing.moment, name);
}

void Judge::mayBeOver(const char* name, const VectorClock& work, const VectorClock& finished) {
  unseenOrder_.mayBeOver(name, work);
  accesses_.forEach([&](const Access& access) {
    if (work.covers(access.moment) && !finished.covers(access.moment)) operations_[access.operation].later = {name};
  });
}

std::vector<Access> Judge::rivalsOf(const Region& region, Direction direction, const Standing& standing) const {
  if (!accessed_.mayLieIn(region.hull(), standing.clock, standing.over)) return {};
  auto rivals = accesses_.rivalsOf(region, direction, standing.clock, standing.over);
  std::erase_if(rivals, [&](const Access& it) { return isRecycled(it, allocations_.find(region.hull().begin)); });
  return rivals;
}

bool Judge::isRecycled(const Access& earlier, const Allocation* allocation) const {
  if (allocation == nullptr) return false;
  if (allocation->space == Space::Pinned) return overForPinned_.covers(earlier.moment);
  return isOfNewerTensor(*allocation, earlier) && overForReuse_.covers(earlier.moment);
}

std::vector<Access> Judge::neighboursOf(const Touch& touch, const Standing& standing) const {
  constexpr size_t kNearest = 256;
  const Range hull = touch.region.hull();
  const Allocation* allocation = allocations_.find(hull.begin);
  if (allocation == nullptr || touch.region.size() >= allocation->range.size()) return {};
  if (!accessed_.mayLieIn(allocation->range, standing.clock, standing.over)) return {};
  return rivalsOf(accesses_.around(hull, allocation->range, kNearest), touch.direction, standing);
}

/// Work in another part of the same allocation misses this only as long as both keep to their usual bytes.
void Judge::alertNeighbours(const Touch& touch, const Standing& standing) {
  for (const Access& rival : neighboursOf(touch, standing)) {
    alert(touch.operation.lookout);
    alert(operations_[rival.operation].lookout);
  }
}

void Judge::judge(const Operation& operation, Direction direction, const Conflict& conflict, const Standing& standing) {
  const auto& [earlier, overlap] = conflict;
  const Operation& other = operations_[earlier.operation];
  const Pair pair = std::minmax(operation.stack, other.stack);
  if (reported_.contains(pair)) return;
  Race race{{direction, overlap, &operation}, {earlier.direction, overlap, &other}};
  if (const Allocation* allocation = allocations_.find(overlap.begin)) {
    if (isRecycled(earlier, allocation)) return;
    race.allocation = *allocation;
    race.reusedMemory = isOfNewerTensor(*allocation, earlier);
  }
  if (isOwnSetUp(other, race.allocation)) return;
  race.likelyOrdered = likelyOver_.covers(earlier.moment);
  race.awaitedElsewhere = awaitedUntold_.covers(earlier.moment);
  const char* unseenWait = unseenOrder_.between(standing.clock, earlier.moment, earlier.followsUnseenWait);
  if (operation.basis == Basis::Exact && other.basis == Basis::Exact && race.certain() && unseenWait == nullptr) {
    reported_.insert(pair);
    doubts_.erase(pair);
    return reportRace(race);
  }
  for (Lookout* lookout : {operation.lookout, other.lookout}) {
    alert(lookout);
    if (lookout != nullptr && !doubts_.contains(pair)) lookout->looksDue = kLooksAfterAlert;
  }
  const Doubt doubt{race, surprisesOf(race), agreementsOf(race), unseenWait};
  const auto [held, added] = doubts_.try_emplace(pair, doubt);
  const auto worth = [](const Doubt& it) {
    return std::tuple(it.unseenWait == nullptr, it.race.certain(), it.borneOut());
  };
  const bool outdated = held->second.surprises != surprisesOf(held->second.race);
  if (!added && (worth(doubt) > worth(held->second) || (outdated && race.certain()))) held->second = doubt;
}

bool Judge::Doubt::borneOut() const {
  const auto now = agreementsOf(race);
  const auto holds = [&](const RaceSide& side, size_t end) {
    return !side.operation->dataMayDiffer || now[end] != agreements[end];
  };
  // A kernel that has since touched other bytes than its like says nothing of what it touched then.
  return surprisesOf(race) == surprises && holds(race.current, 0) && holds(race.previous, 1);
}

void Judge::finish() {
  for (const auto& [pair, doubt] : std::exchange(doubts_, {})) {
    if (doubt.unseenWait != nullptr) {
      admitUnseenOrder(doubt.race, doubt.unseenWait);
    } else if (doubt.borneOut()) {
      reportRace(doubt.race);
    } else {
      admitUnseenBytes(doubt.race);
    }
  }
}

}  // namespace cusan
