#pragma once

#include <vector>

#include "runtime/engine/vector_clock.h"

namespace cusan {

/// Each lane's latest work of some kind. Whatever follows that follows all its earlier work too.
class Latest {
 public:
  void note(Moment moment, const char* name) {
    const auto it = std::ranges::find(entries_, moment.lane, [](const Entry& entry) { return entry.moment.lane; });
    if (it == entries_.end()) {
      entries_.push_back({moment, name});
    } else if (it->moment.tick <= moment.tick) {
      *it = {moment, name};
    }
  }

  /// The name of one that is neither finished nor precedes `clock`, or null.
  const char* beside(const VectorClock& clock, const VectorClock& finished) {
    std::erase_if(entries_, [&](const Entry& entry) { return finished.covers(entry.moment); });
    const auto it = std::ranges::find_if(entries_, [&](const Entry& entry) { return !clock.covers(entry.moment); });
    return it == entries_.end() ? nullptr : it->name;
  }

 private:
  struct Entry {
    Moment moment;
    const char* name;
  };

  std::vector<Entry> entries_;
};

}  // namespace cusan
