// Events, waits, and calls that may have waited.
#include "runtime/engine/detector.h"
#include "runtime/report/counters.h"
#include "runtime/report/records.h"

namespace cusan {

void Detector::recordEvent(Handle event, StreamHandle stream, External external) {
  if (external == External::No && graphs_.captureRecord(event, streams_.find(stream).lane)) return;
  enqueue(stream, {.touches = {}, .records = event});
}

void Detector::streamWaitsForEvent(StreamHandle stream, Handle event, External external) {
  if (external == External::No && graphs_.captureWait(streams_.find(stream).lane, event)) return;
  enqueue(stream, {.touches = {}, .waitsFor = event});
}

void Detector::serialize(StreamHandle stream, Work work, std::span<const int> devices) {
  const Lane lane = streams_.find(stream).lane;
  for (const int device : devices) order_.laneWaits(lane, order_.queuedOn(device));
  enqueue(stream, std::move(work));
  for (const int device : devices) order_.deviceWaits(device, order_.clockOf(lane));
}

void Detector::hostWaitsForEvent(Handle event) { hostWaits(events_[event]); }

void Detector::hostWaitsForStream(StreamHandle stream) {
  const Lane lane = streams_.find(stream).lane;
  // Waiting for the legacy stream waits for the blocking streams too, but not the other way round.
  if (stream == StreamHandle::Legacy) order_.enqueue(lane);
  hostWaits(order_.clockOf(lane));
}

void Detector::hostWaits(const VectorClock& clock) {
  order_.hostWaits(clock);
  shadow_.acquire(clock);
  for (auto it = freed_.begin(); it != freed_.end();) {
    const auto [start, moment] = *it;
    if (clock.covers(moment)) {
      freed_.erase(it);
      release(reinterpret_cast<const void*>(start));
    }
    it = freed_.upper_bound(start);
  }
}

void Detector::notUnderstood(const char* call) {
  count(Counter::CallsNotUnderstood);
  hostWaitsForDevice(std::nullopt);
  const std::string name = call;
  if (name.find("Graph") != std::string::npos || name.find("Capture") != std::string::npos) graphs_.distrustAll();
  noteOnce(name + " is not modelled: its accesses are unchecked, and work before it counts as finished.");
}

void Detector::noteOnce(const std::string& text) {
  if (noted_.insert(text).second) writeNote(text);
}

}  // namespace cusan
