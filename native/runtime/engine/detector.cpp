// Work: how it takes its place in the order, and how its accesses are checked.
#include "runtime/engine/detector.h"

#include "runtime/common/options.h"
#include "runtime/report/counters.h"
#include "runtime/report/gaps.h"
#include "runtime/report/records.h"

namespace cusan {

Detector& Detector::instance() {
  // Never destroyed: programs call CUDA from static constructors and destructors.
  static auto* detector = new Detector;
  return *detector;
}

Work Detector::hostWork(Origin origin, HostFunction& function) {
  function.operation = operationAt(origin);
  return {.function = &function};
}

void Detector::enqueue(StreamHandle handle, Work work) {
  const Stream stream = streams_.find(handle);
  if (graphs_.capturing(stream.lane)) {
    count(Counter::CapturedOperations);
    graphs_.capture(stream.lane, std::move(work));
    Streams::lastCaptured() = handle;
    return;
  }
  if (work.function != nullptr) work.function->once = true;
  const Moment moment = place(work, stream, 0);
  if (work.touches.empty() && work.unchecked == nullptr) return;
  check(work, {moment, order_.clockOf(stream.lane), over()}, stream.name, 0);
}

void Detector::enqueueAndWait(StreamHandle handle, Work work, const VectorClock& ahead) {
  const Stream stream = streams_.find(handle);
  const VectorClock now = order_.aheadIn(stream.lane);
  if (ahead.covers(now)) {
    enqueue(handle, std::move(work));
    return hostWaits(order_.clockOf(stream.lane));
  }
  // It is ordered with the others' work one way or the other. On a lane of its own, it can finish without them.
  const Lane aside = order_.open(stream.name.device, LaneKind::NonBlocking);
  order_.laneWaits(aside, now);
  const Moment moment = order_.enqueue(aside);
  check(work, {moment, order_.clockOf(aside), over()}, stream.name, 0);
  order_.laneWaits(stream.lane, order_.clockOf(aside));
  order_.close(aside);
  VectorClock done = ahead;
  done.include(moment);
  hostWaits(done);
}

Standing Detector::nextOn(StreamHandle handle) {
  const Lane lane = streams_.find(handle).lane;
  return {order_.enqueue(lane), order_.clockOf(lane), over()};
}

const VectorClock& Detector::over() {
  if (const auto seen = watcher_.takeSeenByHostFunctions()) seenByFunctions_.join(*seen);
  over_ = order_.hosts().callers();
  over_.join(seenByFunctions_);
  return over_;
}

Moment Detector::place(const Work& work, Stream stream, uint32_t graph) {
  if (work.waitsFor != nullptr) order_.laneWaits(stream.lane, events_[work.waitsFor]);
  const Moment moment = order_.enqueue(stream.lane);
  if (work.waitsUnseen != nullptr) judge_.unseenOrder().streamWaits(work.waitsUnseen, moment);
  if (work.records != nullptr) events_[work.records] = order_.clockOf(stream.lane);
  if (sharedEvents_.contains(work.records)) shareEvent(work.records);
  if (work.function != nullptr) {
    Operation operation = work.function->operation;
    operation.stream = stream.name;
    operation.graph = graph;
    watcher_.expect(*work.function, moment, order_.clockOf(stream.lane), operations_.idOf(operation));
  }
  return moment;
}

void Detector::check(Work& work, const Standing& standing, StreamName stream, uint32_t graph) {
  if (work.unchecked != nullptr) judge_.trackUnchecked(work.unchecked, standing);
  for (Touch& touch : work.touches) {
    if (!touch.duringCall || graph != 0) touch.operation.stream = stream;
    touch.operation.graph = graph;
    check(touch, standing);
  }
}

void Detector::check(const Touch& touch, const Standing& standing) {
  if (touch.direction == Direction::Write) forgetValues(touch.region);
  const auto id = operations_.idOf(touch.operation);
  if (!id) {
    count(Counter::DroppedOperations);
    writeGap(Gap::TooManyOperations, "CuSan's table of operations is full, and work from new places is unchecked.");
    return;
  }
  const bool byCaller = touch.operation.stream.kind == StreamName::Kind::None;
  // What the caller does to host-visible memory counts as host code's, which is the watcher's to judge.
  if (!byCaller || touch.space == Space::Device) judge_.track(touch, *id, standing);
  if (touch.space == Space::Device && (!options().mirror || isInArray(touch.region.hull().begin))) return;
  if (byCaller) return watcher_.markOnHost(touch, *id);
  // Atomics are marked as writes. ThreadSanitizer would take two for a race, and watch those bytes no longer.
  if (touch.direction == Direction::Atomic &&
      judge_.accesses().hasConcurrentAtomics(touch.region.hull(), standing.clock)) {
    return;
  }
  watcher_.markOnLane(standing.moment, standing.clock, touch, *id);
}

Lane Detector::openRequest(Origin origin, std::span<const Buffer> buffers, StreamName name) {
  const Lane lane = order_.open(kNoDevice, LaneKind::NonBlocking);
  const Standing standing{order_.enqueue(lane), order_.clockOf(lane), over()};
  Operation operation = operationAt(origin);
  operation.stream = name;
  for (const auto& [region, direction] : buffers)
    check({region, spaceOf({region, true}), direction, operation}, standing);
  return lane;
}

void Detector::hostAccesses(Origin origin, std::span<const Buffer> buffers) {
  const Lane lane = openRequest(origin, buffers, {});
  order_.hostWaits(order_.clockOf(lane));
  order_.close(lane);
}

Lane Detector::beginRequest(Origin origin, std::span<const Buffer> buffers) {
  return openRequest(origin, buffers, {StreamName::Kind::Request});
}

void Detector::finishRequest(Lane request) {
  hostWaits(order_.clockOf(request));
  order_.close(request);
}

const char* Detector::noteOnce(const std::string& text) {
  const auto [kept, added] = noted_.insert(text);
  if (added) writeNote(text);
  return kept->c_str();
}

}  // namespace cusan
