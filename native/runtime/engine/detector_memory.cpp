// Allocations, copies and sets. When a call returns is laid down in "API synchronization behavior", in the CUDA
// Runtime API's manual.
#include "runtime/common/options.h"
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

void Detector::releaseAllOn(int device) {
  std::vector<uintptr_t> starts;
  allocations_.forEachWhole([&](const Allocation& allocation) {
    if (allocation.device == device) starts.push_back(allocation.range.begin);
  });
  for (const uintptr_t start : starts) release(start);
}

VectorClock Detector::free(Origin origin, uintptr_t start) {
  if (start == 0) return {};
  const Allocation* allocation = allocations_.findWhole(start);
  const bool pooled = allocation != nullptr && allocation->pooled;
  if (pooled) hostAccesses(origin, {{{allocation->range, Direction::Write}}});
  VectorClock work = pooled ? VectorClock() : workOn(Streams::currentDevice());
  // CUDA refuses a pointer into an allocation, which then lives on.
  if (allocation == nullptr || allocation->range.begin != start) return work;
  // Whoever gets the memory next follows that work.
  if (!pooled && (allocation->space != Space::Device || options().mirror)) watcher_.acquire(work);
  release(start);
  return work;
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
  Operation operation = operationAt(origin);
  operation.copies = true;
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

Awaits Detector::awaitedByCopy(const Operand& to, const Operand& from, Blocking blocking) const {
  const Space target = spaceOf(to);
  const Space source = spaceOf(from);
  const auto onHost = [](Space space) { return space == Space::Pinned || space == Space::Pageable; };
  if (onHost(source) && onHost(target)) return Awaits::OwnWork;
  if (blocking == Blocking::No) return target == Space::Pageable ? Awaits::Perhaps : Awaits::Nothing;
  if (target != Space::Device) return Awaits::OwnWork;
  // A pageable source is staged before the call returns, but may reach the device later.
  if (source == Space::Pageable) return Awaits::EarlierWork;
  return source == Space::Device ? Awaits::Nothing : Awaits::OwnWork;
}

Awaits Detector::awaitedBySet(const Region& region, Blocking blocking) const {
  const Space space = spaceOf({region, false});
  if (blocking == Blocking::No || space == Space::Device) return Awaits::Nothing;
  return space == Space::Managed ? Awaits::Perhaps : Awaits::OwnWork;
}

void Detector::transfer(StreamHandle stream, Work work, Awaits awaits, const VectorClock& ahead) {
  if (awaits == Awaits::Perhaps) {
    for (Touch& touch : work.touches) {
      touch.duringCall = false;
      touch.operation.oftenWaits = true;
    }
  }
  // Before it touches the caller's memory, the call waits for all that the copy itself would wait for.
  const bool usesPageable = std::ranges::any_of(work.touches, &Touch::duringCall);
  if (awaits == Awaits::EarlierWork || (awaits == Awaits::OwnWork && usesPageable)) hostWaits(ahead);
  if (awaits == Awaits::OwnWork) return enqueueAndWait(stream, std::move(work), ahead);
  enqueue(stream, std::move(work));
  if (awaits == Awaits::Perhaps) judge_.likelyOver(order_.clockOf(streams_.find(stream).lane));
}

}  // namespace cusan
