#include "runtime/engine/call.h"

#include "runtime/probes/session.h"
#include "runtime/report/counters.h"
#include "runtime/host/tsan/interface.h"

namespace cusan {
namespace {

SilentLock detectorLock;
thread_local unsigned depth = 0;

}  // namespace

Call::Call(Counted counted) {
  ++depth;
  ignoreAccesses();
  if (counted == Counted::Yes) count(Counter::Calls);
}

Call::~Call() {
  if (locked_) detectorLock.unlock();
  if (depth == 1) probes::afterCall();
  watchAccesses();
  --depth;
}

bool Call::inProgress() { return depth > 0; }

Detector& Call::detector() {
  if (!locked_) detectorLock.lock();
  locked_ = true;
  return Detector::instance();
}

}  // namespace cusan

/// The pass calls this before each CUDA call that may queue work or wait for it. `interceptor` is a weak reference to
/// the call's `__wrap_` function, so the link decides what is understood.
extern "C" void __cusan_before_call(const char* name, const void* interceptor) {
  cusan::probes::beforeCall(name);
  if (interceptor == nullptr) cusan::Call().detector().notUnderstood(name);
}
