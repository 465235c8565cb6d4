#include "runtime/engine/access_map.h"

#include <algorithm>

namespace cusan {

struct AccessMap::Visit {
  const Region& region;
  const Access& access;
  const VectorClock& clock;
  const VectorClock& finished;
  std::vector<Conflict> conflicts;

  [[nodiscard]] bool racesWith(const Access& earlier) const {
    return conflict(earlier.direction, access.direction) && !clock.covers(earlier.moment) &&
           !finished.covers(earlier.moment);
  }

  /// Whether, on the same bytes, all later work that would race with `earlier` races with this access too.
  [[nodiscard]] bool supersedes(const Access& earlier) const {
    if (earlier.exact && !access.exact && earlier.place == access.place) return false;
    return clock.covers(earlier.moment) &&
           (access.direction == Direction::Write || access.direction == earlier.direction);
  }

  void check(const Access& earlier, const Region& where) {
    const auto overlap = racesWith(earlier) ? region.overlap(where) : std::nullopt;
    if (!overlap) return;
    const auto adjoining = std::ranges::find_if(conflicts, [&](const Conflict& known) {
      return known.earlier == earlier && known.overlap.end == overlap->begin;
    });
    if (adjoining == conflicts.end()) {
      conflicts.push_back({earlier, *overlap});
    } else {
      adjoining->overlap.end = overlap->end;
    }
  }
};

std::vector<Conflict> AccessMap::record(const Region& region, const Access& access, const VectorClock& clock,
                                        const VectorClock& finished) {
  if (region.size() == 0) return {};
  ++records_;
  if (intervals_.tree().size() >= sweepAt_) sweep(finished);
  Visit visit{region, access, clock, finished, {}};
  checkStrided(visit);
  if (region.dense()) {
    addToIntervals(visit);
  } else {
    checkIntervals(visit);
    addToStrided(visit);
  }
  return std::move(visit.conflicts);
}

void AccessMap::checkStrided(Visit& visit) {
  const Range hull = visit.region.hull();
  const auto first = std::ranges::find_if(strided_, [&](const Strided& old) { return old.hull.meets(hull); });
  const auto spent = std::ranges::remove_if(first, strided_.end(), [&](const Strided& old) {
    if (!old.hull.meets(hull)) return false;
    const bool covered = visit.region.dense() ? old.hull.within(hull) == old.hull : old.region == visit.region;
    if (visit.finished.covers(old.access.moment) || (covered && visit.supersedes(old.access))) return true;
    visit.check(old.access, old.region);
    return false;
  });
  strided_.erase(spent.begin(), spent.end());
}

void AccessMap::checkIntervals(Visit& visit) {
  const Range hull = visit.region.hull();
  const auto& tree = intervals_.tree();
  auto it = tree.upper_bound(hull.begin);
  if (it != tree.begin()) --it;
  for (; it != tree.end() && it->first < hull.end; ++it) {
    for (const Access& old : it->second.accesses) visit.check(old, Range{it->first, it->second.end});
  }
}

void AccessMap::addToIntervals(Visit& visit) {
  const Range range = visit.region.hull();
  Interval* last = nullptr;
  for (auto it = splitAt(range.begin);;) {
    const uintptr_t at = last != nullptr ? last->end : range.begin;
    if (it == intervals_.end() || it->first > at) {
      it = intervals_.insert(it, at, {it == intervals_.end() ? range.end : std::min(range.end, it->first), {}});
    }
    if (it->second.end > range.end) split(it, range.end);
    auto& [end, accesses, age] = it->second;
    std::erase_if(accesses,
                  [&](const Access& old) { return visit.finished.covers(old.moment) || visit.supersedes(old); });
    for (const Access& old : accesses) visit.check(old, Range{at, end});
    accesses.push_back(visit.access);
    age = records_;
    // Only those in the range have this access, so only they can have become equal.
    const bool joins = last != nullptr && last->accesses == accesses;
    if (!joins) last = &it->second;
    last->end = end;
    if (joins) it = intervals_.erase(it);
    if (last->end == range.end) return;
    if (!joins) ++it;
  }
}

void AccessMap::addToStrided(const Visit& visit) {
  std::erase_if(strided_, [&](const Strided& old) { return visit.finished.covers(old.access.moment); });
  if (strided_.size() == kMostStrided) {
    for (const Strided& old : std::span(strided_).first(kMostStrided / 2)) drop(old.access, old.hull);
    strided_.erase(strided_.begin(), strided_.begin() + (kMostStrided / 2));
  }
  strided_.push_back({visit.region.hull(), visit.region, visit.access});
}

void AccessMap::drop(const Access& access, Range where) {
  ++dropped_;
  auto& [tick, hull] = droppedByLane_.try_emplace(access.moment.lane, Dropped{0, where}).first->second;
  tick = std::max(tick, access.moment.tick);
  hull = {std::min(hull.begin, where.begin), std::max(hull.end, where.end)};
}

bool AccessMap::meetsDropped(Range range, const VectorClock& clock, const VectorClock& finished) const {
  return std::ranges::any_of(droppedByLane_, [&](const auto& entry) {
    const Moment moment{entry.first, entry.second.tick};
    return !clock.covers(moment) && !finished.covers(moment) && range.within(entry.second.hull).size() > 0;
  });
}

std::vector<Access> AccessMap::rivalsOf(const Region& region, Direction direction, const VectorClock& clock,
                                        const VectorClock& finished) const {
  const Access access{{}, direction};
  const Visit visit{region, access, clock, finished, {}};
  std::vector<Access> rivals;
  const auto consider = [&](const Access& old, const Region& where) {
    if (visit.racesWith(old) && region.overlap(where)) rivals.push_back(old);
  };
  const Range hull = region.hull();
  for (const Strided& old : strided_) {
    if (old.hull.meets(hull)) consider(old.access, old.region);
  }
  const auto& tree = intervals_.tree();
  auto it = tree.upper_bound(hull.begin);
  if (it != tree.begin()) --it;
  for (; it != tree.end() && it->first < hull.end; ++it) {
    for (const Access& old : it->second.accesses) consider(old, Range{it->first, it->second.end});
  }
  return rivals;
}

Range AccessMap::around(Range range, Range bounds, size_t intervals) const {
  const auto& tree = intervals_.tree();
  auto first = tree.lower_bound(range.begin);
  auto last = tree.lower_bound(range.end);
  for (size_t step = 0; step < intervals; ++step) {
    const bool down = first != tree.begin() && std::prev(first)->second.end > bounds.begin;
    const bool up = last != tree.end() && last->first < bounds.end;
    if (!down && !up) return bounds;
    if (down) --first;
    if (down && step + 1 == intervals) bounds.begin = std::max(bounds.begin, first->first);
    if (up && step + 1 == intervals) bounds.end = std::min(bounds.end, last->second.end);
    if (up) ++last;
  }
  return bounds;
}

bool AccessMap::hasConcurrentAtomics(Range range, const VectorClock& clock) const {
  const auto isConcurrentAtomic = [&](const Access& it) {
    return it.direction == Direction::Atomic && !clock.covers(it.moment);
  };
  const auto& tree = intervals_.tree();
  for (uintptr_t at = range.begin; at < range.end;) {
    const auto after = tree.upper_bound(at);
    if (after == tree.begin()) return false;
    const Interval& interval = std::prev(after)->second;
    if (interval.end <= at || std::ranges::none_of(interval.accesses, isConcurrentAtomic)) return false;
    at = interval.end;
  }
  return true;
}

void AccessMap::forget(Range range) {
  const auto last = splitAt(range.end);
  for (auto it = splitAt(range.begin); it != last;) it = intervals_.erase(it);
  std::erase_if(strided_, [&](const Strided& old) { return old.region.overlap(range).has_value(); });
}

AccessMap::Intervals::Place AccessMap::splitAt(uintptr_t address) {
  const auto next = intervals_.from(address);
  if (next == intervals_.begin() || (next != intervals_.end() && next->first == address)) return next;
  const auto before = std::prev(next);
  return before->second.end > address ? split(before, address) : next;
}

AccessMap::Intervals::Place AccessMap::split(Intervals::Place interval, uintptr_t address) {
  const auto rest = intervals_.insert(std::next(interval), address, interval->second);
  interval->second.end = address;
  return rest;
}

void AccessMap::sweep(const VectorClock& finished) {
  intervals_.eraseIf([&](const auto& entry) {
    return std::ranges::all_of(entry.second.accesses, [&](const Access& old) { return finished.covers(old.moment); });
  });
  if (intervals_.tree().size() >= kMostIntervals) {
    std::vector<uint64_t> ages;
    ages.reserve(intervals_.tree().size());
    for (const auto& entry : intervals_.tree()) ages.push_back(entry.second.age);
    const auto median = ages.begin() + (std::ssize(ages) / 2);
    std::ranges::nth_element(ages, median);
    intervals_.eraseIf([&](const auto& entry) {
      if (entry.second.age > *median) return false;
      for (const Access& old : entry.second.accesses) drop(old, {entry.first, entry.second.end});
      return true;
    });
  }
  // Sweeping only after growth in proportion keeps its cost for each access constant.
  constexpr size_t kLeastGrowth = 256;
  sweepAt_ = intervals_.tree().size() + std::max(kLeastGrowth, intervals_.tree().size() / 2);
}

}  // namespace cusan
