#include "runtime/report/races.h"

#include <utility>

#include "runtime/report/advice.h"
#include "runtime/report/gaps.h"

namespace cusan {
namespace {

constinit SilentLock heldLock;
constinit Few<Race, 32> held;

std::string_view nameOf(Space space) {
  constexpr std::array<std::string_view, 4> kNames = {"device", "pinned", "managed", "pageable"};
  return kNames[static_cast<size_t>(space)];
}

Words describe(StreamName stream) {
  Words words;
  if (stream.kind == StreamName::Kind::None) return words;
  if (stream.kind == StreamName::Kind::Request) return words << "MPI request";
  if (stream.kind == StreamName::Kind::Default) words << "default stream";
  if (stream.kind == StreamName::Kind::PerThread) words << "per-thread ";
  if (stream.kind != StreamName::Kind::Default) words << "stream " << stream.number;
  if (stream.device != 0) words << " of device " << stream.device;
  return words;
}

Words describe(const Operation& operation) {
  Words words;
  if (operation.kernel) words << "kernel " << operation.name;
  if (!operation.kernel) words << callNameOf(*operation.stack, operation.name);
  if (operation.argument != 0) words << ", argument " << operation.argument;
  if (operation.variable != nullptr) words << ", variable " << operation.variable;
  if (operation.graph != 0) words << ", in graph " << operation.graph;
  return words;
}

/// As context, since only a launch that was watched has it: a finding is the same with it and without.
void addKernelLine(Report& report, const RaceSide& side, Frame& frame, std::string_view label) {
  if (side.operation == nullptr || side.operation->line == nullptr) return;
  frame = *side.operation->line;
  frame.function = side.operation->name;
  ReportStack& stack = report.stacks.add();
  stack.role = "context";
  stack.label << label;
  stack.frames = {&frame, 1};
}

/// For a gap, which has no stacks.
Words describeBriefly(const RaceSide& side) {
  if (side.operation == nullptr || side.hostFunction) return Words() << "host code";
  return Words() << describe(*side.operation) << " (" << describe(side.operation->stream) << ")";
}

}  // namespace

void addSide(Report& report, const RaceSide& side, const std::optional<Allocation>& allocation) {
  const size_t index = report.accesses.size();
  ReportAccess& access = report.accesses.add();
  access.direction = side.direction;
  access.range = side.range;
  if (allocation) access.space = nameOf(allocation->space);
  if (side.operation != nullptr) {
    access.operation = describe(*side.operation);
    access.stream = describe(side.operation->stream);
  }
  if (access.stream.empty() && side.thread == 0) access.actor << "main thread";
  if (access.stream.empty() && side.thread != 0) access.actor << "thread T" << side.thread;

  ReportStack& stack = report.stacks.add();
  stack.access = index;
  stack.captured = side.stack == nullptr && side.operation != nullptr ? side.operation->stack : side.stack;
  stack.label = headingOf(access, index);
}

void addAllocation(Report& report, const Allocation& allocation) {
  report.allocation = allocation.range;
  const bool isArray = isInArray(allocation.range.begin);
  ReportStack& stack = report.stacks.add();
  stack.role = "allocation";
  if (allocation.variable != nullptr) {
    report.allocationName << allocation.variable;
    stack.label << "Location is device variable '" << allocation.variable << "'";
  } else {
    if (isArray) report.allocationName << "CUDA array";
    if (allocation.tensorSince) report.allocationName << "tensor";
    if (!isArray && !allocation.tensorSince) report.allocationName << nameOf(allocation.space) << " memory";
    stack.label << "Location is " << report.allocationName;
  }
  stack.label << " of size " << allocation.range.size();
  if (!isArray) stack.label << " at " << Hex{allocation.range.begin};
  if (isArray && report.overlap)
    stack.label << ", from its byte " << report.overlap->begin - allocation.range.begin << ",";
  if (allocation.stack == nullptr) return;
  stack.label << " allocated at";
  stack.captured = allocation.stack;
}

bool Race::certain() const {
  const auto bounded = [](const RaceSide& side) {
    return side.operation && (side.operation->basis == Basis::Bounded || side.range.size() < side.operation->someOf);
  };
  const auto partial = [](const RaceSide& side) { return side.operation && side.operation->someOf != 0; };
  return !bounded(current) && !bounded(previous) && !(partial(current) && partial(previous));
}

Few<Race, 32> takeHeldRaces() {
  const std::scoped_lock hold(heldLock);
  return std::exchange(held, {});
}

void reportRace(const Race& race) {
  if (race.previous.operation != nullptr && race.previous.operation->basis == Basis::Provisional) {
    const std::scoped_lock hold(heldLock);
    if (!held.full()) held.add() = race;
    return;
  }
  if (!race.certain()) return admitUnseenBytes(race);
  Report report;
  report.kind = "host-race";
  report.title = "data race";
  addSide(report, race.current, race.allocation);
  addSide(report, race.previous, race.allocation);
  advise(report, race);
  report.overlap = race.current.range.within(race.previous.range);
  if (race.allocation) addAllocation(report, *race.allocation);
  std::array<Frame, 2> lines;
  addKernelLine(report, race.current, lines[0], "Line of the kernel that makes the access");
  addKernelLine(report, race.previous, lines[1], "Line of the kernel that made the previous access");
  publish(report);
}

void reportRace(const RaceSide& current, const RaceSide& previous, const std::optional<Allocation>& allocation) {
  const Race race{current, previous, allocation};
  const char* wait = previous.operation != nullptr ? previous.operation->later.unseenWait : nullptr;
  wait != nullptr ? admitUnseenOrder(race, wait) : reportRace(race);
}

void admitUnseenBytes(const Race& race) {
  const auto reused = [](const RaceSide& side) { return side.operation && side.operation->basis == Basis::Reused; };
  const bool curable = race.certain() && (reused(race.current) || reused(race.previous));
  writeGap(Gap::UncheckedWork, Words() << "Nothing orders " << describeBriefly(race.previous) << " and "
                                       << describeBriefly(race.current) << ". They could have raced: which bytes"
                                       << (isInArray(race.current.range.begin) ? " of a CUDA array" : "")
                                       << " they touch was not seen."
                                       << (curable ? " Run with CUSAN_OBSERVE=all to see them." : ""));
}

void admitUnseenOrder(const Race& race, const char* wait) {
  writeGap(Gap::UncheckedWork, Words() << describeBriefly(race.previous) << " and " << describeBriefly(race.current)
                                       << " race unless " << wait
                                       << " orders them, and what it waits for was not seen.");
}

}  // namespace cusan
