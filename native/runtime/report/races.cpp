#include "runtime/report/races.h"

namespace cusan {
namespace {

constexpr std::string_view kRequest = "MPI request";

std::string_view nameOf(Space space) {
  constexpr std::array<std::string_view, 4> kNames = {"device", "pinned", "managed", "pageable"};
  return kNames[static_cast<size_t>(space)];
}

Words describe(StreamName stream) {
  Words words;
  if (stream.kind == StreamName::Kind::None) return words;
  if (stream.kind == StreamName::Kind::Request) return words << kRequest;
  if (stream.kind == StreamName::Kind::Default) words << "default stream";
  if (stream.kind == StreamName::Kind::PerThread) words << "per-thread ";
  if (stream.kind != StreamName::Kind::Default) words << "stream " << stream.number;
  if (stream.device != 0) words << " of device " << stream.device;
  return words;
}

Words describe(const Operation& operation) {
  Words words;
  if (operation.argument != 0 || operation.variable != nullptr) words << "kernel ";
  words << operation.name;
  if (operation.argument != 0) words << ", argument " << operation.argument;
  if (operation.variable != nullptr) words << ", variable " << operation.variable;
  if (operation.graph != 0) words << ", in graph " << operation.graph;
  return words;
}

bool isUnbounded(const RaceSide& side) { return side.operation != nullptr && side.operation->unbounded; }

bool inOneGraph(const RaceSide& one, const RaceSide& other) {
  if (one.operation == nullptr || other.operation == nullptr) return false;
  return one.operation->graph != 0 && one.operation->graph == other.operation->graph &&
         one.operation->stream == other.operation->stream;
}

void advise(Report& report, const RaceSide& current, const RaceSide& previous) {
  const Words& later = report.accesses[0].stream;
  const Words& earlier = report.accesses[1].stream;
  if (inOneGraph(current, previous)) {
    report.hint << "Make one of the two nodes depend on the other: with cudaGraphAddDependencies, or during capture "
                << "with cudaEventRecord and cudaStreamWaitEvent.";
  } else if (earlier.empty() && current.hostFunction) {
    report.hint << "Make the other access before the host function is queued, or after waiting for it (" << later
                << ") with cudaStreamSynchronize.";
  } else if (earlier.empty()) {
    report.hint << "Make the thread that queues this work wait for the other thread's access first.";
  } else if (std::string_view(earlier) == kRequest) {
    report.hint << "Complete the request with MPI_Wait, or an MPI_Test that succeeds, before this access.";
  } else if (later.empty() || std::string_view(later) == kRequest) {
    report.hint << "Wait for the earlier work (" << earlier << ") before this access, with cudaStreamSynchronize, "
                << "cudaEventSynchronize or cudaDeviceSynchronize.";
  } else {
    report.hint << "Call cudaEventRecord after the earlier work (" << earlier
                << ") and cudaStreamWaitEvent before the later (" << later << "), or queue both on one stream.";
  }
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
  stack.pcs = side.stack.empty() && side.operation != nullptr ? side.operation->stack->frames() : side.stack;
  stack.label = headingOf(access, index);
}

void addAllocation(Report& report, const Allocation& allocation) {
  report.allocation = allocation.range;
  ReportStack& stack = report.stacks.add();
  stack.role = "allocation";
  if (allocation.variable != nullptr) {
    report.allocationName << allocation.variable;
    stack.label << "Location is device variable '" << allocation.variable << "'";
  } else {
    report.allocationName << nameOf(allocation.space) << " memory";
    stack.label << "Location is " << report.allocationName;
  }
  stack.label << " of size " << allocation.range.size() << " at " << Hex{allocation.range.begin};
  if (allocation.stack == nullptr) return;
  stack.label << " allocated at";
  stack.pcs = allocation.stack->frames();
}

void reportRace(const RaceSide& current, const RaceSide& previous, const std::optional<Allocation>& allocation) {
  Report report;
  report.kind = "host-race";
  report.title = "data race";
  addSide(report, current, allocation);
  addSide(report, previous, allocation);
  advise(report, current, previous);
  report.possible = isUnbounded(current) || isUnbounded(previous);
  if (report.possible) report.hint << " The race is only possible: the kernel may not touch these bytes.";
  report.overlap = current.range.within(previous.range);
  if (allocation) addAllocation(report, *allocation);
  publish(report);
}

}  // namespace cusan
