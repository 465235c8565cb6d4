// Allocations, copies and sets. When a call returns is laid down in "API synchronization behavior", in the CUDA
// Runtime API's manual.
#include "runtime/engine/detector.h"

namespace cusan {

void Detector::forget(Range range) {
  allocations_.remove(range);
  judge_.accesses().forget(range);
  freed_.erase(freed_.lower_bound(range.begin), freed_.lower_bound(range.end));
  written_.erase(written_.lower_bound(range.begin), written_.lower_bound(range.end));
}

void Detector::allocate(Allocation allocation) {
  if (allocation.range.size() == 0) return;
  forget(allocation.range);
  allocation.stack = Stacks::here();
  allocations_.add(allocation);
  watcher_.allocated(allocation);
}

void Detector::allocateTensor(Range range, const Stack* stack) {
  const Allocation* whole = allocations_.findWhole(range.begin);
  if (whole == nullptr || range.size() == 0) return;
  allocations_.add({.range = range, .space = whole->space, .stack = stack, .tensorSince = judge_.serial()});
}

void Detector::release(uintptr_t start) {
  const Allocation* allocation = allocations_.findWhole(start);
  if (allocation == nullptr) return;
  watcher_.released(*allocation);
  forget(allocation->range);
}

void Detector::releaseAll() {
  allocations_.forEachWhole([&](const Allocation& allocation) { watcher_.released(allocation); });
  forget({0, UINTPTR_MAX});
}

bool Detector::free(Origin origin, uintptr_t start) {
  if (start == 0) return false;
  const Allocation* allocation = allocations_.findWhole(start);
  const bool pooled = allocation != nullptr && allocation->pooled;
  // CUDA refuses a pointer into an allocation, which then lives on.
  const bool atStart = allocation != nullptr && allocation->range.begin == start;
  if (pooled) {
    hostAccesses(origin, {{{allocation->range, Direction::Write}}});
  } else {
    hostWaitsForDevice(Streams::currentDevice());
  }
  if (atStart) release(start);
  return !pooled;
}

Work Detector::allocationWork(Origin origin, Range range, Space space) {
  if (range.size() == 0) return {};
  // The pool orders the new use of its memory after the old.
  forget(range);
  const Allocation allocation{range, space, Stacks::here(), nullptr, true};
  allocations_.add(allocation);
  watcher_.allocated(allocation);
  return setWork(origin, range);
}

Work Detector::releaseWork(Origin origin, uintptr_t start) {
  const Allocation* allocation = allocations_.findWhole(start);
  return allocation != nullptr ? setWork(origin, allocation->range) : Work{};
}

void Detector::releaseInOrder(Origin origin, StreamHandle stream, uintptr_t start) {
  enqueue(stream, releaseWork(origin, start));
  // The allocation stays known for now, so that a use on another stream is found to race with this.
  const Lane lane = streams_.find(stream).lane;
  if (!graphs_.capturing(lane)) freed_[start] = {lane, order_.clockOf(lane).at(lane)};
}

Space Detector::spaceOf(const Operand& operand) const {
  if (const Allocation* allocation = allocations_.findWhole(operand.region.hull().begin)) return allocation->space;
  return operand.onHost ? Space::Pageable : Space::Device;
}

Work Detector::copyWork(Origin origin, const Operand& to, const Operand& from) {
  const Operation operation = operationAt(origin);
  Work work;
  work.touches.reserve(2);
  for (const Operand* operand : {&from, &to}) {
    if (operand->region.size() == 0) continue;
    const Space space = spaceOf(*operand);
    const Direction direction = operand == &to ? Direction::Write : Direction::Read;
    work.touches.push_back({operand->region, space, direction, operation, space == Space::Pageable});
  }
  return work;
}

Work Detector::setWork(Origin origin, const Region& region) { return copyWork(origin, {region, false}, {}); }

void Detector::copy(Origin origin, StreamHandle stream, const Operand& to, const Operand& from, Blocking blocking) {
  if (to.region.size() == 0 && from.region.size() == 0) return;
  const Space target = spaceOf(to);
  const Space source = spaceOf(from);
  const auto onHost = [](Space space) { return space == Space::Pinned || space == Space::Pageable; };
  // A pageable source is staged before the call returns, but may reach the device later.
  const bool staged = source == Space::Pageable && target == Space::Device;
  const bool withinDevice = source == Space::Device && target == Space::Device;
  const bool waitsForCopy =
      (onHost(source) && onHost(target)) || (blocking == Blocking::Yes && !staged && !withinDevice);
  Work work = copyWork(origin, to, from);
  if (capturing(stream)) return enqueue(stream, std::move(work));
  if (target == Space::Pageable && !waitsForCopy) return enqueueOftenWaiting(stream, std::move(work));

  const bool usesPageable = source == Space::Pageable || target == Space::Pageable;
  if (usesPageable && (waitsForCopy || blocking == Blocking::Yes)) {
    // Before it touches the caller's memory, the call waits for all that the copy itself would wait for.
    enqueue(stream, {});
    hostWaitsForStream(stream);
  }
  enqueue(stream, std::move(work));
  if (waitsForCopy) hostWaitsForStream(stream);
}

void Detector::set(Origin origin, StreamHandle stream, const Region& region, Blocking blocking) {
  if (region.size() == 0) return;
  const Space space = spaceOf({region, false});
  if (blocking == Blocking::Yes && space == Space::Managed) return enqueueOftenWaiting(stream, setWork(origin, region));
  enqueue(stream, setWork(origin, region));
  if (blocking == Blocking::Yes && space == Space::Pinned) hostWaitsForStream(stream);
}

void Detector::enqueueOftenWaiting(StreamHandle stream, Work work) {
  for (Touch& touch : work.touches) {
    touch.duringCall = false;
    touch.operation.oftenWaits = true;
  }
  enqueue(stream, std::move(work));
  judge_.likelyOver(order_.clockOf(streams_.find(stream).lane));
}

}  // namespace cusan
