#pragma once

#include <array>
#include <tuple>
#include <vector>

#include "runtime/engine/memory.h"
#include "runtime/engine/vector_clock.h"

namespace cusan {

/// Each lane's latest work of some kind. Whatever follows that follows all its earlier work too.
class Latest {
 public:
  static constexpr Range kAnywhere{0, UINTPTR_MAX};

  void note(Moment moment, const char* name, Range where = kAnywhere) {
    auto it = std::ranges::find(entries_, moment.lane, [](const Entry& entry) { return entry.moment.lane; });
    if (it == entries_.end()) it = entries_.insert(it, {moment, name});
    if (it->moment.tick <= moment.tick) std::tie(it->moment, it->name) = std::pair(moment, name);
    Place& oldest = it->places[it->noted++ % it->places.size()];
    if (oldest.tick != 0) it->older = {std::max(it->older.tick, oldest.tick), hullOf(it->older.range, oldest.range)};
    oldest = {moment.tick, where};
  }

  /// The name of one that is neither finished nor precedes `clock`, or null.
  const char* beside(const VectorClock& clock, const VectorClock& finished) {
    std::erase_if(entries_, [&](const Entry& entry) { return finished.covers(entry.moment); });
    const auto it = std::ranges::find_if(entries_, [&](const Entry& entry) { return !clock.covers(entry.moment); });
    return it == entries_.end() ? nullptr : it->name;
  }

  /// False if none of that work lies in `range`. A stream that runs a copy or two ahead is told apart at once.
  [[nodiscard]] bool mayLieIn(Range range, const VectorClock& clock, const VectorClock& finished) const {
    return std::ranges::any_of(entries_, [&](const Entry& entry) {
      const uint64_t settled = std::max(clock.at(entry.moment.lane), finished.at(entry.moment.lane));
      const auto meets = [&](const Place& place) { return place.tick > settled && place.range.meets(range); };
      return entry.moment.tick > settled && (meets(entry.older) || std::ranges::any_of(entry.places, meets));
    });
  }

 private:
  struct Place {
    uint64_t tick = 0;
    Range range;
  };
  struct Entry {
    Moment moment;
    const char* name;
    /// A ring of where its last few accesses were, and one place for all that have left it.
    std::array<Place, 8> places{};
    size_t noted = 0;
    Place older{};
  };

  static Range hullOf(Range known, Range more) {
    return known.size() == 0 ? more : Range{std::min(known.begin, more.begin), std::max(known.end, more.end)};
  }

  std::vector<Entry> entries_;
};

}  // namespace cusan
