// Host functions and stream callbacks. They may start before the call returns, so they enter the model before it.
#include "runtime/cuda/host_functions.h"

#include "runtime/host/tsan/interface.h"

namespace cusan {
namespace {

void run(HostFunction* function, void (*body)(void*), void* context) {
  const Unwatched unwatched;
  Detector::instance().shadow().runHostFunction(*function, body, context);
  if (function->once) delete function;
}

void callCallback(cudaStream_t stream, cudaError_t status, void* data) {
  struct Arguments {
    cudaStream_t stream;
    cudaError_t status;
    HostFunction* callback;
  } arguments{stream, status, static_cast<HostFunction*>(data)};
  const auto body = [](void* context) {
    const auto& [stream, status, callback] = *static_cast<Arguments*>(context);
    reinterpret_cast<cudaStreamCallback_t>(callback->function)(stream, status, callback->data);
  };
  run(arguments.callback, body, &arguments);
}

HostFunction* queue(Origin origin, cudaStream_t stream, bool perThreadDefault, void* function, void* data) {
  Call call;
  const Context cusan{call, origin, perThreadDefault};
  auto* queued = new HostFunction{function, data};
  cusan->enqueue(cusan.stream(stream), cusan->hostWork(origin, *queued));
  return queued;
}

}  // namespace

void callHostFunction(void* function) {
  auto* queued = static_cast<HostFunction*>(function);
  run(queued, reinterpret_cast<cudaHostFn_t>(queued->function), queued->data);
}

}  // namespace cusan

// A null function goes through as it is, for CUDA to refuse.
#define CUSAN_WRAP_HOST_CALL(symbol, name, perThreadDefault, Function, inItsPlace, moreParameters, moreArguments) \
  extern "C" cudaError_t __real_##symbol(cudaStream_t, Function, void* CUSAN_LIST moreParameters);                \
  extern "C" cudaError_t __wrap_##symbol(cudaStream_t stream, Function function,                                  \
                                         void* data CUSAN_LIST moreParameters) {                                  \
    if (function != nullptr) {                                                                                    \
      data = cusan::queue({#name, __builtin_frame_address(0)}, stream, perThreadDefault,                          \
                          reinterpret_cast<void*>(function), data);                                               \
      function = inItsPlace;                                                                                      \
    }                                                                                                             \
    const cusan::Call call(cusan::Call::Counted::No);                                                             \
    return __real_##symbol(stream, function, data CUSAN_LIST moreArguments);                                      \
  }

#define CUSAN_WRAP_HOST_TWINS(name, ...)               \
  CUSAN_WRAP_HOST_CALL(name, name, false, __VA_ARGS__) \
  CUSAN_WRAP_HOST_CALL(name##_ptsz, name, true, __VA_ARGS__)

CUSAN_WRAP_HOST_TWINS(cudaLaunchHostFunc, cudaHostFn_t, cusan::callHostFunction, (), ())
CUSAN_WRAP_HOST_TWINS(cudaStreamAddCallback, cudaStreamCallback_t, cusan::callCallback, (, unsigned flags), (, flags))
