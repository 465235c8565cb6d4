// Order that may exist where CuSan cannot look: a stream waits for a semaphore or a value, or another process waits for
// an event of this one's. It orders nothing, but no report may rest on its absence.
#pragma once

#include <map>

#include "runtime/engine/vector_clock.h"

namespace cusan {

/// Names say what may order the work, and last as long as the process.
class UnseenOrder {
 public:
  /// A stream waits there for what may come after any other work.
  void streamWaits(const char* name, Moment moment) {
    waits_.try_emplace(moment.lane, Waits{moment.tick, 0, name}).first->second.last = moment.tick;
  }
  /// Whatever is queued from now on may follow that work.
  void mayBeOver(const char* name, const VectorClock& work) { maybeOver_[name].join(work); }

  /// The host has waited for `work`. Names one of the waits in it, if it has any.
  const char* takePassed(const VectorClock& work) {
    const char* passed = nullptr;
    for (auto it = waits_.begin(); it != waits_.end();) {
      auto& [first, last, name] = it->second;
      if (work.at(it->first) >= first) passed = name;
      first = std::max(first, work.at(it->first) + 1);
      it = first > last ? waits_.erase(it) : std::next(it);
    }
    return passed;
  }

  /// A wait that the host has not passed, and that `clock` follows.
  [[nodiscard]] const char* waitBefore(const VectorClock& clock) const {
    const auto it = std::ranges::find_if(waits_, [&](const auto& it) { return clock.at(it.first) >= it.second.first; });
    return it == waits_.end() ? nullptr : it->second.name;
  }

  /// What may order work that follows `clock` with work that was queued before it. Either may have waited for the
  /// other.
  [[nodiscard]] const char* between(const VectorClock& clock, Moment earlier, bool earlierFollowsWait) const {
    if (const char* name = waitBefore(clock)) return name;
    if (earlierFollowsWait && !waits_.empty()) return waits_.begin()->second.name;
    const auto it = std::ranges::find_if(maybeOver_, [&](const auto& it) { return it.second.covers(earlier); });
    return it == maybeOver_.end() ? nullptr : it->first;
  }

 private:
  /// One lane's, by their ticks.
  struct Waits {
    uint64_t first;
    uint64_t last;
    const char* name;
  };

  std::map<Lane, Waits> waits_;
  std::map<const char*, VectorClock> maybeOver_;
};

}  // namespace cusan
