// Capturing, instantiating and launching graphs.
#include "runtime/cuda/wrap.h"

using namespace cusan;

namespace {

Lane laneOf(const Context& cusan, cudaStream_t stream) { return cusan->streams().find(cusan.stream(stream)).lane; }

/// A capture that has gone wrong ends too. A call from the wrong thread or stream leaves it open.
cudaError_t endCapture(decltype(&cudaStreamEndCapture) real, bool perThreadDefault, cudaStream_t stream,
                       cudaGraph_t* graph) {
  Call call;
  const Context cusan{call, {}, perThreadDefault};
  const cudaError_t result = real(stream, graph);
  if (result != cudaErrorStreamCaptureWrongThread && result != cudaErrorStreamCaptureUnmatched) {
    cusan->graphs().endCapture(laneOf(cusan, stream), result == cudaSuccess && graph != nullptr ? *graph : nullptr);
  }
  return result;
}

/// Its host functions may start before the call returns, so it enters the model first.
cudaError_t launch(decltype(&cudaGraphLaunch) real, bool perThreadDefault, cudaGraphExec_t executable,
                   cudaStream_t stream) {
  Call().detector().launchGraph(executable, streamHandle(reinterpret_cast<uintptr_t>(stream), perThreadDefault));
  const Call call(Call::Counted::No);
  return real(executable, stream);
}

}  // namespace

// clang-format off
#define CUSAN_WRAP_BY(function, symbol, perThreadDefault, parameters, arguments)          \
  extern "C" cudaError_t __real_##symbol parameters;                                      \
  extern "C" cudaError_t __wrap_##symbol parameters {                                     \
    return function(__real_##symbol, perThreadDefault, CUSAN_LIST arguments);             \
  }
#define CUSAN_WRAP_TWINS_BY(function, name, ...) \
  CUSAN_WRAP_BY(function, name, false, __VA_ARGS__) CUSAN_WRAP_BY(function, name##_ptsz, true, __VA_ARGS__)

CUSAN_WRAP_TWINS(cudaStreamBeginCapture, _ptsz, (cudaStream_t stream, cudaStreamCaptureMode mode), (stream, mode),
                 cusan->graphs().beginCapture(laneOf(cusan, stream)))
#if CUDART_VERSION >= 12030
CUSAN_WRAP_TWINS(cudaStreamBeginCaptureToGraph, _ptsz,
                 (cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* after, const cudaGraphEdgeData* edges,
                  size_t count, cudaStreamCaptureMode mode),
                 (stream, graph, after, edges, count, mode),
                 cusan->graphs().beginCapture(laneOf(cusan, stream), graph, handlesOf(after, count)))
#endif
CUSAN_WRAP_TWINS_BY(endCapture, cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t* graph), (stream, graph))

CUSAN_WRAP(cudaGraphCreate, (cudaGraph_t* graph, unsigned flags), (graph, flags), cusan->graphs().create(*graph))
CUSAN_WRAP(cudaGraphClone, (cudaGraph_t* clone, cudaGraph_t graph), (clone, graph),
           cusan->graphs().clone(*clone, graph))
CUSAN_WRAP_RELEASE(cudaGraphDestroy, (cudaGraph_t graph), (graph), cusan->graphs().destroy(graph))

CUSAN_WRAP(cudaGraphInstantiate, (cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags),
           (executable, graph, flags), cusan->graphs().instantiate(*executable, graph))
CUSAN_WRAP(cudaGraphInstantiateWithFlags, (cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags),
           (executable, graph, flags), cusan->graphs().instantiate(*executable, graph))
CUSAN_WRAP_TWINS(cudaGraphInstantiateWithParams, _ptsz,
                 (cudaGraphExec_t* executable, cudaGraph_t graph, cudaGraphInstantiateParams* parameters),
                 (executable, graph, parameters), cusan->graphs().instantiate(*executable, graph))
CUSAN_WRAP(cudaGraphExecUpdate, (cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* info),
           (executable, graph, info), cusan->graphs().update(executable, graph))
CUSAN_WRAP_RELEASE(cudaGraphExecDestroy, (cudaGraphExec_t executable), (executable),
                   cusan->graphs().destroyExecutable(executable))
CUSAN_WRAP_TWINS_BY(launch, cudaGraphLaunch, (cudaGraphExec_t executable, cudaStream_t stream), (executable, stream))
// clang-format on
