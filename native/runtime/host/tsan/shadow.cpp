#include "runtime/host/tsan/shadow.h"

#include <mutex>

#include "runtime/common/options.h"
#include "runtime/host/guards/guards.h"
#include "runtime/host/tsan/bypass.h"
#include "runtime/host/tsan/interface.h"
#include "runtime/host/tsan/threads.h"
#include "runtime/report/counters.h"

namespace cusan {
namespace {

/// ThreadSanitizer keeps nothing of an access but its PC. So each operation gets addresses in here as its PCs, one for
/// each kind of marker.
constexpr size_t kPcsEach = 4;
std::array<char, Operations::kCapacity * kPcsEach> markerPcs;

void* pcOf(Marker marker) { return &markerPcs[(marker.operation * kPcsEach) + static_cast<size_t>(marker.kind)]; }

void mark(const Region& region, Direction direction, Marker marker) {
  count(Counter::BytesMarked, region.size());
  const auto access = direction == Direction::Read ? __tsan_read_range_pc : __tsan_write_range_pc;
  for (auto row = region.rowFrom(0); row; row = region.rowFrom(row->end)) {
    access(reinterpret_cast<void*>(row->begin), row->size(), pcOf(marker));
  }
}

bool isMarked(Space space) { return space != Space::Device || options().mirror; }

}  // namespace

Watcher& Watcher::instance() {
  // Never destroyed, and no guarded static: ThreadSanitizer would take its guard for synchronization. The first use
  // precedes any thread.
  static Shadow* shadow = nullptr;
  if (shadow == nullptr) shadow = new Shadow;
  return *shadow;
}

// For the current thread or fiber, and reads as well as writes.
void ignoreAccesses() {
  AnnotateIgnoreWritesBegin("", 0);
  guards::enterLibrary();
}

void watchAccesses() {
  guards::leaveLibrary();
  AnnotateIgnoreWritesEnd("", 0);
}

void Shadow::Fiber::release(uint64_t tick) {
  if (count == 0) firstTick = tick;
  uint64_t& entry = ticks[count++ % kRemembered];
  entry = tick;
  __tsan_release(&entry);
}

void Shadow::Fiber::acquireUpTo(uint64_t tick) {
  if (count == 0 || tick < firstTick || handle == __tsan_get_current_fiber()) return;
  uint64_t low = count > kRemembered ? count - kRemembered : 0;
  for (uint64_t high = count - 1; low < high;) {
    const uint64_t middle = high - ((high - low) / 2);
    if (ticks[middle % kRemembered] <= tick) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  __tsan_acquire(&ticks[low % kRemembered]);
}

Shadow::Fiber& Shadow::fiberOf(Fibers& fibers, Lane lane) {
  if (lane >= fibers.size()) fibers.resize(lane + 1);
  Fiber& fiber = fibers[lane];
  if (fiber.handle == nullptr) fiber.handle = __tsan_create_fiber(0);
  return fiber;
}

void Shadow::markOnLane(Moment moment, const VectorClock& clock, const Touch& touch, uint32_t operation) {
  const Range guarded = largeRanges_.guard(moment, clock, touch, operation);
  const std::scoped_lock hold(lock_);
  Fiber& fiber = fiberOf(accesses_, moment.lane);
  given_.include(moment);
  if (queuedFunctions_ > 0) fiber.follows.join(clock);
  const bool afterRunning = std::ranges::any_of(runningFunctions_, [&](Moment it) { return clock.covers(it); });
  void* caller = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(fiber.handle, 0);
  follow(clock);
  const Marker marker{afterRunning ? Marker::Kind::AccessAfterRunning : Marker::Kind::Access, operation};
  if (guarded.size() == 0) {
    mark(touch.region, touch.direction, marker);
  } else {
    mark(Range{touch.region.hull().begin, guarded.begin}, touch.direction, marker);
    mark(Range{guarded.end, touch.region.hull().end}, touch.direction, marker);
  }
  fiber.release(moment.tick);
  __tsan_switch_to_fiber(caller, __tsan_switch_to_fiber_no_sync);
}

/// Whether it follows all accesses so far, and all that are to come follow it.
bool Shadow::callerIsAlone() {
  const std::scoped_lock hold(lock_);
  return !hasStartedThreads() && !options().mirror && acquired_.covers(given_);
}

void Shadow::markOnHost(const Touch& touch, uint32_t operation) {
  guards::markOnHost(touch, operation);
  const Marker marker{Marker::Kind::Access, operation};
  const Range hull = touch.region.hull();
  const bool canRace = !callerIsAlone();
  AnnotateIgnoreWritesEnd("", 0);
  if (canRace) {
    mark(touch.region, touch.direction, marker);
  } else if (hull.size() > 0) {
    // Its ends still show whether the memory has been freed.
    for (const uintptr_t at : {hull.begin, hull.end - 1}) mark(Range{at, at + 1}, touch.direction, marker);
  }
  AnnotateIgnoreWritesBegin("", 0);
}

void Shadow::acquire(const VectorClock& clock) {
  guards::acquire(clock);
  const std::scoped_lock hold(lock_);
  acquired_.join(clock);
  follow(clock);
}

void Shadow::driverLoaded() { bypassInterceptorsInCuda(); }

void Shadow::lendAll() { guards::lendAll(); }

void Shadow::follow(const VectorClock& clock) {
  for (Fibers* fibers : {&accesses_, &functions_}) {
    for (Lane lane = 0; Fiber& fiber : *fibers) fiber.acquireUpTo(clock.at(lane++));
  }
}

void Shadow::released(const Allocation& allocation) {
  largeRanges_.released(allocation);
  if (isMarked(allocation.space)) __tsan_release(&allocator_);
}

void Shadow::allocated(const Allocation& allocation) {
  largeRanges_.allocated(allocation);
  if (isMarked(allocation.space)) __tsan_acquire(&allocator_);
}

void Shadow::expect(HostFunction& function, Moment moment, const VectorClock& clock,
                    std::optional<uint32_t> operation) {
  const std::scoped_lock hold(lock_);
  // Made here, because a new fiber follows its maker, and the driver's thread serves all streams.
  fiberOf(functions_, moment.lane);
  given_.include(moment);
  ++queuedFunctions_;
  __tsan_release(&function.turns.emplace_back(HostFunction::Turn{moment, clock, operation}));
  guards::functionQueued(function.turns.back());
}

void Shadow::runHostFunction(HostFunction& function, void (*body)(void*), void* context) {
  std::list<HostFunction::Turn> turn;
  {
    const std::scoped_lock hold(lock_);
    if (!function.turns.empty()) turn.splice(turn.end(), function.turns, function.turns.begin());
    // In a graph that is not understood, it may follow anything.
    if (turn.empty()) std::ranges::for_each(accesses_, [](Fiber& fiber) { fiber.acquireUpTo(UINT64_MAX); });
  }
  if (turn.empty()) return body(context);
  // The guards' own work is done outside the fiber, where it is not watched.
  const guards::InFunction inFunction(turn.front());
  void* caller = beginTurn(turn.front());
  const auto operation = turn.front().operation;
  __tsan_func_entry(operation ? pcOf({Marker::Kind::HostFunction, *operation}) : __builtin_return_address(0));
  body(context);
  __tsan_func_exit();
  endTurn(turn.front());
  __tsan_switch_to_fiber(caller, __tsan_switch_to_fiber_no_sync);
}

void* Shadow::beginTurn(HostFunction::Turn& turn) {
  const std::scoped_lock hold(lock_);
  runningFunctions_.push_back(turn.moment);
  seen_.join(turn.clock);
  seenMore_ = true;
  void* caller = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(functions_[turn.moment.lane].handle, __tsan_switch_to_fiber_no_sync);
  __tsan_acquire(&turn);
  follow(turn.clock);
  // Work is marked when it is queued, so what comes after the function may be in the shadow before it.
  for (Fiber& fiber : accesses_) {
    if (fiber.follows.covers(turn.moment)) fiber.acquireUpTo(UINT64_MAX);
  }
  return caller;
}

void Shadow::endTurn(const HostFunction::Turn& turn) {
  const std::scoped_lock hold(lock_);
  functions_[turn.moment.lane].release(turn.moment.tick);
  // Not by erase, whose memmove ThreadSanitizer would take for the fiber's.
  *std::ranges::find(runningFunctions_, turn.moment) = runningFunctions_.back();
  runningFunctions_.pop_back();
  --queuedFunctions_;
}

std::optional<VectorClock> Shadow::takeSeenByHostFunctions() {
  if (!seenMore_) return std::nullopt;
  const std::scoped_lock hold(lock_);
  seenMore_ = false;
  return seen_;
}

std::optional<Marker> Shadow::markerAt(uintptr_t pc) {
  const Range pcs = Range::of(markerPcs.data(), markerPcs.size());
  if (pc < pcs.begin || pc >= pcs.end) return std::nullopt;
  const uintptr_t offset = pc - pcs.begin;
  return Marker{static_cast<Marker::Kind>(offset % kPcsEach), static_cast<uint32_t>(offset / kPcsEach)};
}

}  // namespace cusan
