#include "runtime/engine/streams.h"

#include <pthread.h>

#include "runtime/engine/call.h"
#include "runtime/report/counters.h"

namespace cusan {
namespace {

/// The address of a thread-local variable names the thread, until it ends.
const void* thisThread() { return &Streams::currentDevice(); }

/// Not by a thread-local's destructor, which for the main thread runs while static destructors may yet call CUDA.
void watchForExit() {
  static pthread_key_t key;
  static bool made = false;
  if (!made)
    made = pthread_key_create(&key, [](void*) { Call(Call::Counted::No).detector().streams().endThread(); }) == 0;
  if (made) pthread_setspecific(key, thisThread());
}

}  // namespace

int& Streams::currentDevice() {
  thread_local int device = 0;
  return device;
}

std::optional<StreamHandle>& Streams::lastCaptured() {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local std::optional<StreamHandle> stream;
  return stream;
}

Streams::Key Streams::keyOf(StreamHandle handle) {
  if (handle == StreamHandle::Legacy) return {handle, currentDevice(), nullptr};
  if (handle == StreamHandle::PerThread) return {handle, currentDevice(), thisThread()};
  return {handle, 0, nullptr};
}

Stream Streams::open(StreamHandle handle, LaneKind kind, StreamName::Kind nameKind) {
  const Lane lane = order_.open(currentDevice(), kind);
  uint32_t number = 0;
  if (kind != LaneKind::Legacy) number = numbers_.try_emplace(lane, numbers_.size() + 1).first->second;
  if (handle == StreamHandle::PerThread) watchForExit();
  return streams_[keyOf(handle)] = {lane, {nameKind, currentDevice(), number}};
}

void Streams::endThread() {
  std::erase_if(streams_, [&](const auto& entry) {
    const bool its = std::get<const void*>(entry.first) == thisThread();
    if (its) order_.close(entry.second.lane);
    return its;
  });
}

void Streams::create(StreamHandle handle, LaneKind kind, Part part) {
  destroy(handle);
  order_.confine(open(handle, kind, StreamName::Kind::Created).lane, part);
}

void Streams::destroy(StreamHandle handle) {
  if (const auto stream = streams_.extract(keyOf(handle))) order_.close(stream.mapped().lane);
}

std::vector<std::pair<StreamHandle, Lane>> Streams::busy() const {
  std::vector<std::pair<StreamHandle, Lane>> found;
  for (const auto& [key, stream] : streams_) {
    const auto& [handle, device, thread] = key;
    const bool named = stream.name.device == currentDevice() && (thread == nullptr || thread == thisThread());
    const Moment last{stream.lane, order_.clockOf(stream.lane).at(stream.lane)};
    if (named && !order_.finished().covers(last)) found.emplace_back(handle, stream.lane);
  }
  return found;
}

Stream Streams::find(StreamHandle handle) {
  if (const auto it = streams_.find(keyOf(handle)); it != streams_.end()) return it->second;
  if (handle == StreamHandle::Legacy) return open(handle, LaneKind::Legacy, StreamName::Kind::Default);
  if (handle == StreamHandle::PerThread) return open(handle, LaneKind::Blocking, StreamName::Kind::PerThread);
  count(Counter::UnknownStreams);
  return open(handle, LaneKind::Blocking, StreamName::Kind::Created);
}

}  // namespace cusan
