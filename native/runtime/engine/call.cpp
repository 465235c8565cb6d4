#include "runtime/engine/call.h"

#include <mutex>
#include <utility>

#include "runtime/report/counters.h"

namespace cusan {
namespace {

SilentLock detectorLock;
[[gnu::tls_model("initial-exec")]] thread_local unsigned depth = 0;

}  // namespace

Call::Call(Counted counted) {
  ++depth;
  ignoreAccesses();
  if (counted == Counted::Yes) count(Counter::Calls);
}

Call::~Call() {
  unlock();
  watchAccesses();
  --depth;
}

bool Call::inProgress() { return depth > 0; }

bool Call::anyHoldsDetector() { return !std::unique_lock(detectorLock, std::try_to_lock); }

Detector& Call::detector() {
  if (std::exchange(locked_, true)) return Detector::instance();
  detectorLock.lock();
  Detector::instance().serve(&caller_);
  return Detector::instance();
}

void Call::unlock() {
  if (!std::exchange(locked_, false)) return;
  Detector::instance().serve(nullptr);
  detectorLock.unlock();
}

}  // namespace cusan
