// Launching a graph: its nodes run in the order of their dependencies, and its branches on lanes of their own.
#include <algorithm>

#include "runtime/engine/detector.h"
#include "runtime/report/counters.h"

namespace cusan {

void Detector::launchGraph(Handle executable, StreamHandle handle) {
  count(Counter::GraphLaunches);
  const Stream stream = streams_.find(handle);
  if (graphs_.capturing(stream.lane)) {
    graphs_.distrustCapture(stream.lane);
    return;
  }
  order_.enqueue(stream.lane);
  Executable* known = graphs_.findExecutable(executable);
  if (known != nullptr) {
    order_.laneWaits(stream.lane, known->last);
    runNodes(*known, stream);
    for (const Lane lane : known->lanes) order_.laneWaits(stream.lane, order_.clockOf(lane));
    known->last = order_.clockOf(stream.lane);
  }
  if (known != nullptr && known->graph.trusted) return;
  count(Counter::UncheckedLaunches);
  noteOnce("A graph was built or changed in a way that is not modelled: its accesses are unchecked.");
}

void Detector::runNodes(Executable& executable, Stream stream) {
  const VectorClock start = order_.clockOf(stream.lane);
  executable.clocks.resize(executable.graph.nodes().size());
  for (const size_t index : executable.sorted) {
    Graph::Node& node = executable.graph.nodes()[index];
    if (!executable.graph.trusted) {
      // Its events still order other work.
      Work events{.touches = {}, .records = node.work.records, .waitsFor = node.work.waitsFor};
      run(events, stream, executable.number);
      continue;
    }
    VectorClock& clock = executable.clocks[index];
    clock.join(start);
    for (const size_t earlier : node.after) clock.join(executable.clocks[earlier]);
    const Lane lane = branchFor(executable, stream, clock);
    order_.laneWaits(lane, clock);
    run(node.work, {lane, stream.name}, executable.number);
    clock.join(order_.clockOf(lane));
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
