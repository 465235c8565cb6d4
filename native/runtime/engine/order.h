// Which work is certain to finish before which. Knows CUDA's ordering rules, but calls neither CUDA nor TSan.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "runtime/engine/host_clocks.h"

namespace cusan {

/// A device's legacy stream and its blocking streams wait for each other; non-blocking ones wait for nobody.
enum class LaneKind : uint8_t { Legacy, Blocking, NonBlocking };

/// The device of a lane that is no stream, and that no wait for a device waits for.
inline constexpr int kNoDevice = -1;

/// A green context, which is a part of a device. Null stands for any part, and for all.
using Part = const void*;

/// Work follows all that the thread which queues it knows to be finished.
class Order {
 public:
  /// Reuses a closed lane whose work has finished, so that clocks grow with the live streams alone.
  Lane open(int device, LaneKind kind);
  void confine(Lane lane, Part part) { lanes_[lane].part = part; }
  /// The lane's work stays pending.
  void close(Lane lane) { lanes_[lane].open = false; }

  /// Queues one piece of work. Its predecessors are then `clockOf(lane)`.
  Moment enqueue(Lane lane);
  /// Makes the lane's later work follow `clock`, as cudaStreamWaitEvent does.
  void laneWaits(Lane lane, const VectorClock& clock);
  /// The same for all of a device's lanes, and for those that it gets later.
  void deviceWaits(int device, const VectorClock& clock, Part part = nullptr) { floors_[{device, part}].join(clock); }
  void hostWaits(const VectorClock& clock) { hosts_.waitFor(clock); }
  HostClocks& hosts() { return hosts_; }

  /// The lane's work so far and all that precedes it. A copy is what an event records.
  [[nodiscard]] const VectorClock& clockOf(Lane lane) const { return lanes_[lane].clock; }
  /// What work would follow that was queued now.
  [[nodiscard]] VectorClock aheadIn(Lane lane) const;
  /// What a wait for the lane is for. That for a legacy stream is for the blocking streams too, but not the reverse.
  [[nodiscard]] VectorClock awaitedIn(Lane lane) const;
  /// All work so far on one device, or on every device.
  [[nodiscard]] VectorClock queuedOn(std::optional<int> device, Part part = nullptr) const;
  /// All that some thread has waited for.
  [[nodiscard]] const VectorClock& finished() const { return hosts_.common(); }

 private:
  struct State {
    int device;
    LaneKind kind;
    bool open;
    VectorClock clock;
    Part part = nullptr;
  };

  void addFloors(std::optional<int> device, Part part, VectorClock& clock) const;
  void addImplicitPredecessors(const State& state, VectorClock& clock) const;

  std::vector<State> lanes_;
  /// The legacy and blocking ones. Frameworks make over a hundred of the other kind.
  std::vector<Lane> entangled_;
  std::map<std::pair<int, Part>, VectorClock> floors_;
  HostClocks hosts_;
};

}  // namespace cusan
