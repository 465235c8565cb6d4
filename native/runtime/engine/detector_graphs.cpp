// Launching a graph: its nodes run in the order of their dependencies, and its branches on lanes of their own.
#include <algorithm>

#include "runtime/engine/detector.h"
#include "runtime/report/counters.h"
#include "runtime/report/gaps.h"

namespace cusan {

void Detector::placeGraph(Executable* executable, StreamHandle handle, Touches bounds) {
  const Stream stream = streams_.find(handle);
  order_.enqueue(stream.lane);
  if (executable != nullptr) order_.laneWaits(stream.lane, executable->last);
  if (executable == nullptr || !executable->graph.trusted) {
    count(Counter::UncheckedLaunches);
    const char* name = noteOnce("a graph that was built or changed in a way that is not modelled.");
    enqueue(handle, {.touches = std::move(bounds), .unchecked = name});
    if (executable != nullptr && executable->graph.branches()) {
      writeGap(Gap::UncheckedWork, Words() << "Branches that were not checked could have raced in " << name);
    }
  }
  if (executable == nullptr) return;
  executable->over = over();
  placeNodes(*executable, stream);
  for (const Lane lane : executable->lanes) order_.laneWaits(stream.lane, order_.clockOf(lane));
  executable->last = order_.clockOf(stream.lane);
}

void Detector::placeNodes(Executable& executable, Stream stream) {
  const VectorClock start = order_.clockOf(stream.lane);
  executable.clocks.resize(executable.graph.nodes().size());
  executable.moments.resize(executable.graph.nodes().size());
  for (const size_t index : executable.sorted) {
    const Graph::Node& node = executable.graph.nodes()[index];
    if (!executable.graph.trusted) {
      // Its events still order other work.
      place({.records = node.work.records, .waitsFor = node.work.waitsFor}, stream, executable.number);
      continue;
    }
    VectorClock& clock = executable.clocks[index];
    clock.join(start);
    for (const size_t earlier : node.after) clock.join(executable.clocks[earlier]);
    const Lane lane = branchFor(executable, stream, clock);
    order_.laneWaits(lane, clock);
    executable.moments[index] = place(node.work, {lane, stream.name}, executable.number);
    clock.join(order_.clockOf(lane));
  }
}

void Detector::checkGraph(Executable& executable, StreamHandle handle) {
  if (!executable.graph.trusted) return;
  const StreamName name = streams_.find(handle).name;
  for (const size_t index : executable.sorted) {
    check(executable.graph.nodes()[index].work, {executable.moments[index], executable.clocks[index], executable.over},
          name, executable.number);
  }
}

void Detector::guard(Touch touch, const Executable& executable, StreamHandle handle) {
  touch.operation.stream = streams_.find(handle).name;
  touch.operation.graph = executable.number;
  const uint32_t node = touch.operation.node;
  if (const auto id = operations_.idOf(touch.operation)) {
    watcher_.markOnLane(executable.moments[node], executable.clocks[node], touch, *id);
  }
}

/// A lane whose work all precedes the node anyway, so that putting the node there orders nothing more.
Lane Detector::branchFor(Executable& executable, Stream stream, const VectorClock& after) {
  const auto fits = [&](Lane lane) { return after.at(lane) >= order_.clockOf(lane).at(lane); };
  if (fits(stream.lane)) return stream.lane;
  const auto it = std::ranges::find_if(executable.lanes, fits);
  if (it != executable.lanes.end()) return *it;
  return executable.lanes.emplace_back(order_.open(stream.name.device, LaneKind::NonBlocking));
}

}  // namespace cusan
