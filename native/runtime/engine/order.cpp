#include "runtime/engine/order.h"

namespace cusan {
namespace {

bool waitForEachOther(LaneKind a, LaneKind b) {
  return (a == LaneKind::Legacy && b == LaneKind::Blocking) || (a == LaneKind::Blocking && b == LaneKind::Legacy);
}

bool meet(Part a, Part b) { return a == nullptr || b == nullptr || a == b; }

}  // namespace

Lane Order::open(int device, LaneKind kind) {
  Lane lane = 0;
  const auto last = [&] { return Moment{lane, lanes_[lane].clock.at(lane)}; };
  while (lane < lanes_.size() && (lanes_[lane].open || !finished().covers(last()))) ++lane;
  if (lane == lanes_.size()) {
    lanes_.push_back({device, kind, true, {}});
  } else {
    // Ticks go on from where they were, so clocks that name the old stream stay true.
    VectorClock clock = hosts_.callers();
    clock.include(last());
    lanes_[lane] = {device, kind, true, std::move(clock)};
  }
  std::erase(entangled_, lane);
  if (kind != LaneKind::NonBlocking) entangled_.push_back(lane);
  return lane;
}

void Order::addFloors(std::optional<int> device, Part part, VectorClock& clock) const {
  for (const auto& [owner, floor] : floors_) {
    if (device.value_or(owner.first) == owner.first && meet(part, owner.second)) clock.join(floor);
  }
}

void Order::addImplicitPredecessors(const State& state, VectorClock& clock) const {
  clock.join(hosts_.callers());
  addFloors(state.device, state.part, clock);
  if (state.kind == LaneKind::NonBlocking) return;
  for (const Lane lane : entangled_) {
    const State& other = lanes_[lane];
    if (other.device == state.device && waitForEachOther(state.kind, other.kind)) clock.join(other.clock);
  }
}

Moment Order::enqueue(Lane lane) {
  State& state = lanes_[lane];
  addImplicitPredecessors(state, state.clock);
  return state.clock.advance(lane);
}

VectorClock Order::aheadIn(Lane lane) const {
  VectorClock ahead = lanes_[lane].clock;
  addImplicitPredecessors(lanes_[lane], ahead);
  return ahead;
}

void Order::laneWaits(Lane lane, const VectorClock& clock) {
  lanes_[lane].clock.join(clock);
  enqueue(lane);
}

VectorClock Order::awaitedIn(Lane lane) const {
  const State& state = lanes_[lane];
  VectorClock all = state.clock;
  if (state.kind != LaneKind::Legacy) return all;
  addFloors(state.device, state.part, all);
  for (const State& other : lanes_) {
    if (other.device == state.device && other.kind == LaneKind::Blocking) all.join(other.clock);
  }
  return all;
}

VectorClock Order::queuedOn(std::optional<int> device, Part part) const {
  VectorClock all;
  addFloors(device, part, all);
  for (const State& state : lanes_) {
    if ((device ? state.device == *device : state.device != kNoDevice) && meet(part, state.part)) all.join(state.clock);
  }
  return all;
}

}  // namespace cusan
