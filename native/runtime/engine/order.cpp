#include "runtime/engine/order.h"

namespace cusan {
namespace {

bool waitForEachOther(LaneKind a, LaneKind b) {
  return (a == LaneKind::Legacy && b == LaneKind::Blocking) || (a == LaneKind::Blocking && b == LaneKind::Legacy);
}

}  // namespace

Lane Order::open(int device, LaneKind kind) {
  for (Lane lane = 0; lane < lanes_.size(); ++lane) {
    State& state = lanes_[lane];
    if (state.open || !finished().covers(Moment{lane, state.clock.at(lane)})) continue;
    // Ticks go on from where they were, so clocks that name the old stream stay true.
    VectorClock clock = hosts_.callers();
    clock.include({lane, state.clock.at(lane)});
    state = {device, kind, true, std::move(clock)};
    std::erase(entangled_, lane);
    if (kind != LaneKind::NonBlocking) entangled_.push_back(lane);
    return lane;
  }
  const auto lane = static_cast<Lane>(lanes_.size());
  lanes_.push_back({device, kind, true, {}});
  if (kind != LaneKind::NonBlocking) entangled_.push_back(lane);
  return lane;
}

void Order::addImplicitPredecessors(const State& state, VectorClock& clock) const {
  clock.join(hosts_.callers());
  if (const auto floor = floors_.find(state.device); floor != floors_.end()) clock.join(floor->second);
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
  if (const auto floor = floors_.find(state.device); floor != floors_.end()) all.join(floor->second);
  for (const State& other : lanes_) {
    if (other.device == state.device && other.kind == LaneKind::Blocking) all.join(other.clock);
  }
  return all;
}

VectorClock Order::queuedOn(std::optional<int> device) const {
  VectorClock all;
  for (const auto& [owner, floor] : floors_) {
    if (device.value_or(owner) == owner) all.join(floor);
  }
  for (const State& state : lanes_) {
    if (device ? state.device == *device : state.device != kNoDevice) all.join(state.clock);
  }
  return all;
}

}  // namespace cusan
