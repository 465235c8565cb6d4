// Host functions and stream callbacks. They may start before the call returns, so they enter the model before it.
#include "runtime/cuda/host_functions.h"

namespace cusan {
namespace {

void run(HostFunction* function, void (*body)(void*), void* context) {
  ignoreAccesses();
  Watcher::instance().runHostFunction(*function, body, context);
  if (function->once) delete function;
  watchAccesses();
}

void callCallback(CUstream stream, CUresult status, void* data) {
  struct Turn {
    CUstream stream;
    CUresult status;
    HostFunction* callback;
  } turn{stream, status, static_cast<HostFunction*>(data)};
  const auto body = [](void* context) {
    const auto& [stream, status, callback] = *static_cast<Turn*>(context);
    reinterpret_cast<CUstreamCallback>(callback->function)(stream, status, callback->data);
  };
  run(turn.callback, body, &turn);
}

/// A null function goes through as it is, for CUDA to refuse.
void divert(Context& cusan, CUstream stream, void* function, void* data, auto* inItsPlace) {
  if (function != nullptr) {
    auto* queued = new HostFunction{function, data};
    cusan->enqueue(cusan.stream(stream), Detector::hostWork(cusan.origin, *queued));
    cusan.arguments[1] = reinterpret_cast<Word>(inItsPlace);
    cusan.arguments[2] = reinterpret_cast<Word>(queued);
  }
  cusan.forward();
}

}  // namespace

void callHostFunction(void* function) {
  auto* queued = static_cast<HostFunction*>(function);
  run(queued, reinterpret_cast<CUhostFn>(queued->function), queued->data);
}

// clang-format off
CUSAN_AROUND(PTSZ, cuLaunchHostFunc, (CUstream stream, void* function, void* data),
             divert(cusan, stream, function, data, callHostFunction))
CUSAN_AROUND(PTSZ, cuStreamAddCallback, (CUstream stream, void* function, void* data),
             divert(cusan, stream, function, data, callCallback))
// clang-format on

}  // namespace cusan
