// Allocations, copies and sets. When a call returns is laid down in "API synchronization behavior", in the CUDA
// Runtime API's manual.
#include "runtime/engine/detector.h"
#include "runtime/report/counters.h"

namespace cusan {

void Detector::forget(Range range) {
  allocations_.remove(range);
  accesses_.forget(range);
  freed_.erase(freed_.lower_bound(range.begin), freed_.lower_bound(range.end));
}

void Detector::allocate(Origin origin, Range range, Space space) {
  if (range.size() == 0) return;
  forget(range);
  allocations_.add({range, space, stacks_.above(origin.frame)});
  shadow_.allocated(space);
}

void Detector::release(const void* start) {
  const auto allocation = allocations_.find(reinterpret_cast<uintptr_t>(start));
  if (!allocation) return;
  forget(allocation->range);
  shadow_.released(allocation->space);
}

void Detector::releaseAll() {
  forget({0, UINTPTR_MAX});
  shadow_.released(Space::Pinned);
}

bool Detector::free(Origin origin, const void* start) {
  if (start == nullptr) return false;
  const auto allocation = allocations_.find(reinterpret_cast<uintptr_t>(start));
  const bool pooled = allocation && allocation->pooled;
  if (pooled) {
    hostAccesses(origin, {{{allocation->range, Direction::Write}}});
  } else {
    hostWaitsForDevice(Streams::currentDevice());
  }
  // CUDA refuses a pointer into an allocation, which then lives on.
  if (allocation && allocation->range.begin == reinterpret_cast<uintptr_t>(start)) release(start);
  return !pooled;
}

Work Detector::allocationWork(Origin origin, Range range, Space space) {
  if (range.size() == 0) return {};
  // The pool orders the new use of its memory after the old.
  forget(range);
  allocations_.add({range, space, stacks_.above(origin.frame), nullptr, true});
  return setWork(origin, range);
}

Work Detector::releaseWork(Origin origin, const void* start) {
  const auto allocation = allocations_.find(reinterpret_cast<uintptr_t>(start));
  return allocation ? setWork(origin, allocation->range) : Work{};
}

void Detector::releaseInOrder(Origin origin, StreamHandle stream, const void* start) {
  enqueue(stream, releaseWork(origin, start));
  // The allocation stays known for now, so that a use on another stream is found to race with this.
  const Lane lane = streams_.find(stream).lane;
  if (graphs_.capturing(lane)) return;
  freed_[reinterpret_cast<uintptr_t>(start)] = {lane, order_.clockOf(lane).at(lane)};
}

std::optional<Space> Detector::spaceOf(const Operand& operand) const {
  if (const auto allocation = allocations_.find(operand.region.hull().begin)) return allocation->space;
  return operand.onHost ? std::optional(Space::Pageable) : std::nullopt;
}

Work Detector::copyWork(Origin origin, const Operand& to, const Operand& from) {
  const Operation operation = operationAt(origin);
  Work work;
  work.touches.reserve(2);
  for (const Operand* operand : {&from, &to}) {
    if (operand->region.size() == 0) continue;
    const Direction direction = operand == &to ? Direction::Write : Direction::Read;
    if (const auto space = spaceOf(*operand)) {
      work.touches.push_back({operand->region, *space, direction, operation});
    } else {
      count(Counter::UnknownPointers);
    }
  }
  return work;
}

Work Detector::setWork(Origin origin, const Region& region) { return copyWork(origin, {region, false}, {}); }

void Detector::copy(Origin origin, StreamHandle stream, const Operand& to, const Operand& from, Blocking blocking) {
  if (to.region.size() == 0 && from.region.size() == 0) return;
  const Space target = spaceOf(to).value_or(Space::Device);
  const Space source = spaceOf(from).value_or(Space::Device);
  const auto onHost = [](Space space) { return space == Space::Pinned || space == Space::Pageable; };
  // A pageable source is staged before the call returns, but may reach the device later.
  const bool staged = source == Space::Pageable && target == Space::Device;
  const bool withinDevice = source == Space::Device && target == Space::Device;
  const bool waitsForCopy = (onHost(source) && onHost(target)) || target == Space::Pageable ||
                            (blocking == Blocking::Yes && !staged && !withinDevice);
  const bool runsNow = !graphs_.capturing(streams_.find(stream).lane);

  const bool usesPageable = source == Space::Pageable || target == Space::Pageable;
  if (runsNow && usesPageable && (waitsForCopy || blocking == Blocking::Yes)) {
    // Before it touches the caller's memory, the call waits for all that the copy itself would wait for.
    enqueueUnchecked(stream);
    hostWaitsForStream(stream);
  }
  enqueue(stream, copyWork(origin, to, from));
  if (runsNow && waitsForCopy) hostWaitsForStream(stream);
}

void Detector::set(Origin origin, StreamHandle stream, const Region& region, Blocking blocking) {
  if (region.size() == 0) return;
  enqueue(stream, setWork(origin, region));
  const Space space = spaceOf({region, false}).value_or(Space::Device);
  if (blocking == Blocking::Yes && space != Space::Device) hostWaitsForStream(stream);
}

}  // namespace cusan
