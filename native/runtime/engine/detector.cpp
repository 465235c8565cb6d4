// Work: how it takes its place in the order, and how its accesses are checked.
#include "runtime/engine/detector.h"

#include <algorithm>

#include "runtime/common/options.h"
#include "runtime/report/races.h"
#include "runtime/report/counters.h"
#include "runtime/report/gaps.h"

namespace cusan {

Detector& Detector::instance() {
  // Never destroyed: programs call CUDA from static constructors and destructors.
  static auto* detector = new Detector;
  return *detector;
}

Work Detector::kernelWork(Origin origin, const Launch& launch) {
  const Kernel* kernel = kernels_.find(launch.hostStub);
  sawKernel(kernel != nullptr);
  if (kernel == nullptr || launch.packed) {
    count(Counter::UncheckedLaunches);
    return {};
  }
  Work work{touchesOf(*kernel, launch, allocations_, variables_)};
  const Stack* stack = stacks_.above(origin.frame);
  for (Touch& touch : work.touches) touch.operation.stack = stack;
  return work;
}

Work Detector::hostWork(Origin origin, HostFunction& function) {
  function.operation = operationAt(origin);
  return {.touches = {}, .function = &function};
}

void Detector::launch(Origin origin, StreamHandle stream, const Launch& launch) {
  count(Counter::Launches);
  enqueue(stream, kernelWork(origin, launch));
}

void Detector::enqueue(StreamHandle handle, Work work) {
  const Stream stream = streams_.find(handle);
  if (graphs_.capturing(stream.lane)) {
    count(Counter::CapturedOperations);
    graphs_.capture(stream.lane, std::move(work));
    return;
  }
  if (work.function != nullptr) work.function->once = true;
  run(work, stream, 0);
}

const VectorClock& Detector::over() {
  if (const auto seen = shadow_.takeSeenByHostFunctions()) over_.join(*seen);
  over_.join(order_.finished());
  return over_;
}

void Detector::run(Work& work, Stream stream, uint32_t graph) {
  if (work.waitsFor != nullptr) order_.laneWaits(stream.lane, events_[work.waitsFor]);
  const Moment moment = order_.enqueue(stream.lane);
  for (Touch& touch : work.touches) {
    // Outside graphs, the driver is done with pageable memory when the call returns: the access is the caller's own.
    if (touch.space != Space::Pageable || graph != 0) touch.operation.stream = stream.name;
    touch.operation.graph = graph;
    check(touch, moment);
  }
  if (work.records != nullptr) events_[work.records] = order_.clockOf(stream.lane);
  if (work.function != nullptr) {
    Operation operation = work.function->operation;
    operation.stream = stream.name;
    operation.graph = graph;
    shadow_.expect(*work.function, moment, order_.clockOf(stream.lane), operations_.idOf(operation));
  }
}

void Detector::check(const Touch& touch, Moment moment) {
  const auto id = operations_.idOf(touch.operation);
  if (!id) {
    count(Counter::DroppedOperations);
    writeGap(Gap::TooManyOperations, "CuSan's table of operations is full, and work from new places is unchecked.");
    return;
  }
  const bool byCaller = touch.operation.stream.kind == StreamName::Kind::None;
  // What the caller does to host-visible memory counts as host code's, which is ThreadSanitizer's to judge.
  if (!byCaller || touch.space == Space::Device) track(touch, moment, *id);
  if (touch.space == Space::Device && !options().mirror) return;
  if (byCaller) {
    Shadow::markOnHost(touch.region, touch.direction, *id);
    return;
  }
  const VectorClock& clock = order_.clockOf(moment.lane);
  // Atomics are marked as writes. ThreadSanitizer would take two for a race, and watch those bytes no longer.
  if (touch.direction == Direction::Atomic && accesses_.hasConcurrentAtomics(touch.region.hull(), clock)) return;
  shadow_.markOnLane(moment, clock, touch.region, touch.direction, *id);
}

void Detector::track(const Touch& touch, Moment moment, uint32_t id) {
  count(Counter::BytesTracked, touch.region.size());
  for (const auto& [earlier, overlap] :
       accesses_.record(touch.region, {moment, touch.direction, id}, order_.clockOf(moment.lane), over())) {
    const Operation& other = operations_[earlier.operation];
    if (!reported_.insert(std::minmax(touch.operation.stack, other.stack)).second) continue;
    reportRace({touch.direction, overlap, &touch.operation, {}, 0}, {earlier.direction, overlap, &other, {}, 0},
               allocations_.find(overlap.begin));
  }
  if (const uint64_t dropped = accesses_.takeDropped()) {
    count(Counter::DroppedOperations, dropped);
    noteOnce("Too many different ranges were pending at once, and the oldest were dropped. That can hide a race.");
  }
}

Lane Detector::openRequest(Origin origin, std::span<const Buffer> buffers, StreamName name) {
  const Lane lane = order_.open(kNoDevice, LaneKind::NonBlocking);
  const Moment moment = order_.enqueue(lane);
  Operation operation = operationAt(origin);
  operation.stream = name;
  for (const auto& [region, direction] : buffers) {
    const auto allocation = allocations_.find(region.hull().begin);
    check({region, allocation ? allocation->space : Space::Pageable, direction, operation}, moment);
  }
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

}  // namespace cusan
