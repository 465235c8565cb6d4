// Events, values that streams wait for, and the host's waits.
#include "runtime/engine/detector.h"

namespace cusan {

void Detector::recordEvent(Handle event, StreamHandle stream, External external) {
  if (external == External::No && graphs_.captureRecord(event, streams_.find(stream).lane)) return;
  enqueue(stream, {.records = event});
}

void Detector::shareEvent(Handle event) {
  sharedEvents_.insert(event);
  if (!isFinished(events_[event])) judge_.mayBeOver("another process", events_[event], order_.finished());
}

void Detector::destroyEvent(Handle event) {
  events_.erase(event);
  sharedEvents_.erase(event);
}

void Detector::streamWaitsForEvent(StreamHandle stream, Handle event, External external) {
  if (external == External::No && graphs_.captureWait(streams_.find(stream).lane, event)) return;
  enqueue(stream, {.waitsFor = event});
}

void Detector::serialize(StreamHandle stream, Work work, std::span<const int> devices) {
  const Lane lane = streams_.find(stream).lane;
  for (const int device : devices) order_.laneWaits(lane, order_.queuedOn(device));
  enqueue(stream, std::move(work));
  for (const int device : devices) order_.deviceWaits(device, order_.clockOf(lane));
}

void Detector::writeValue(Origin origin, StreamHandle stream, Range word, uint64_t value) {
  constexpr size_t kRemembered = 64;
  Work work;
  // In host memory such a word is there to be polled.
  if (spaceOf({word, true}) == Space::Device) {
    work.touches.push_back({word, Space::Device, Direction::Atomic, operationAt(origin)});
  }
  enqueue(stream, std::move(work));
  if (capturing(stream)) return;
  auto& writes = written_[word.begin];
  if (writes.size() == kRemembered) writes.pop_front();
  writes.push_back({value, order_.clockOf(streams_.find(stream).lane)});
}

void Detector::forgetValues(const Region& region) {
  const Range hull = region.hull();
  for (auto it = written_.lower_bound(hull.begin); it != written_.end() && it->first < hull.end;) {
    it = region.overlap(Range{it->first, it->first + 1}) ? written_.erase(it) : std::next(it);
  }
}

void Detector::waitForWritten(Origin origin, StreamHandle stream, const Written* written) {
  if (written == nullptr || capturing(stream)) return enqueue(stream, {.waitsUnseen = origin.call});
  order_.laneWaits(streams_.find(stream).lane, written->clock);
}

void Detector::hostWaits(const VectorClock& clock) {
  order_.hostWaits(clock);
  if (const char* wait = judge_.unseenOrder().takePassed(clock)) {
    judge_.mayBeOver(wait, order_.queuedOn(std::nullopt), order_.finished());
  }
  watcher_.acquire(clock);
  for (auto it = freed_.begin(); it != freed_.end();) {
    const auto [start, moment] = *it;
    if (clock.covers(moment)) {
      freed_.erase(it);
      release(start);
    }
    it = freed_.upper_bound(start);
  }
}

}  // namespace cusan
