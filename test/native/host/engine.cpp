#include "engine.h"

#include <deque>
#include <mutex>
#include <utility>

#include "runtime/common/process.h"
#include "runtime/host/engine_view.h"
#include "runtime/report/gaps.h"
#include "runtime/report/races.h"
#include "runtime/report/records.h"
#include "runtime/report/symbolize.h"

using namespace cusan;

namespace {

std::mutex detector;
std::array<VectorClock, 4> clocks;
Operations operations;
Few<engine::Seen, 1024> seen;
Words gap;

Touch touchOf(const Region& region, Direction direction, StreamName::Kind kind) {
  Touch touch{region, Space::Pinned, direction, {}};
  // Each has a place of its own, so that no race is taken for a repeat.
  touch.operation.stack = new Stack(*Stacks::here());
  touch.operation.stream.kind = kind;
  return touch;
}

}  // namespace

bool cusan::active() { return true; }
const Operation& cusan::operationWithId(uint32_t id) { return operations[id]; }
std::optional<Allocation> cusan::allocationAt(uintptr_t) { return std::nullopt; }
void cusan::writeNote(std::string_view) {}
void cusan::writeGap(Gap, std::string_view message) { gap = Words() << message; }

void cusan::reportRace(const Race& race) {
  const RaceSide& host = race.current;
  ShownFrames frames;
  ReportStack stack;
  stack.captured = host.stack;
  showFrames(stack, frames);
  const auto* own = std::ranges::find_if(frames, [](const Frame& it) { return it.file.ends_with("guards_test.cpp"); });
  seen.add() = {host.direction, host.range.within(race.previous.range), host.hostFunction, host.thread,
                own == frames.end() ? 0 : own->line};
}

std::vector<engine::Seen> engine::races() {
  std::vector<Seen> all(seen.begin(), seen.end());
  seen.clear();
  return all;
}

std::string engine::gaps() { return std::string(std::exchange(gap, {})); }

void engine::allocate(void* start, size_t size, bool registered, Space space) {
  Allocation allocation{Range::of(start, size), space};
  allocation.registered = registered;
  Watcher::instance().allocated(allocation);
}

void engine::release(void* start, size_t size) {
  Watcher::instance().released({Range::of(start, size), Space::Pinned});
}

void engine::queue(const Region& region, Direction direction, Lane lane, StreamName::Kind kind) {
  const Unwatched call;
  const std::scoped_lock hold(detector);
  const Touch touch = touchOf(region, direction, kind);
  const Moment moment = clocks[lane].advance(lane);
  Watcher::instance().markOnLane(moment, clocks[lane], touch, *operations.idOf(touch.operation));
}

void engine::queue(HostFunction& function, Lane lane) {
  const Touch touch = touchOf({}, Direction::Read, StreamName::Kind::Created);
  const Moment moment = clocks[lane].advance(lane);
  Watcher::instance().expect(function, moment, clocks[lane], operations.idOf(touch.operation));
}

void engine::wait(Lane lane) {
  const Unwatched call;
  const std::scoped_lock hold(detector);
  Watcher::instance().willWait(clocks[lane]);
  Watcher::instance().acquire(clocks[lane]);
}

void engine::accessInCall(const Region& region, Direction direction) {
  const Unwatched call;
  const Touch touch = touchOf(region, direction, StreamName::Kind::None);
  Watcher::instance().markOnHost(touch, *operations.idOf(touch.operation));
}
