// Marking a range in ThreadSanitizer's shadow takes a hundred times as long as protecting its pages. So a large pinned
// range is marked the first time that work uses it, which checks it against all threads, and guarded from then on.
#pragma once

#include <map>

#include "runtime/host/watcher.h"

namespace cusan {

class LargeRanges {
 public:
  void allocated(const Allocation& allocation);
  void released(const Allocation& allocation);

  /// The part of `touch` that guards have taken over, which may be empty.
  Range guard(Moment moment, const VectorClock& clock, const Touch& touch, uint32_t operation);

 private:
  /// Whether all of `range` was marked before. From now on it counts as marked.
  bool wasMarked(Range range, Direction direction);

  /// The ends of marked ranges by their starts, for reads and for writes. None touches another.
  std::array<std::map<uintptr_t, uintptr_t>, 2> marked_;
};

}  // namespace cusan
