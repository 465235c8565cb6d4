#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/common/libc_heap.h"

namespace cusan {

/// A queue whose work runs in order, such as a CUDA stream. It is also an index into vector clocks.
using Lane = uint32_t;

/// One piece of work: the `tick`th on its lane, counting from 1.
struct Moment {
  Lane lane = 0;
  uint64_t tick = 0;

  bool operator==(const Moment&) const = default;
};

/// How much of each lane's work has finished before some point.
class VectorClock {
 public:
  [[nodiscard]] uint64_t at(Lane lane) const { return lane < ticks_.size() ? ticks_[lane] : 0; }
  [[nodiscard]] bool covers(Moment moment) const { return at(moment.lane) >= moment.tick; }
  [[nodiscard]] bool covers(const VectorClock& other) const {
    for (Lane lane = 0; lane < other.ticks_.size(); ++lane) {
      if (at(lane) < other.ticks_[lane]) return false;
    }
    return true;
  }

  /// Takes in that lane's work up to the moment, but nothing that precedes it on other lanes.
  void include(Moment moment) {
    if (moment.lane >= ticks_.size()) ticks_.resize(moment.lane + 1);
    ticks_[moment.lane] = std::max(ticks_[moment.lane], moment.tick);
  }

  Moment advance(Lane lane) {
    if (lane >= ticks_.size()) ticks_.resize(lane + 1);
    return {lane, ++ticks_[lane]};
  }

  void join(const VectorClock& other) {
    if (other.ticks_.size() > ticks_.size()) ticks_.resize(other.ticks_.size());
    for (size_t lane = 0; lane < other.ticks_.size(); ++lane) ticks_[lane] = std::max(ticks_[lane], other.ticks_[lane]);
  }

 private:
  LibcVector<uint64_t> ticks_;
};

}  // namespace cusan
