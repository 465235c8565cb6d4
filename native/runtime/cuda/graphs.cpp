// Capturing, instantiating and launching graphs.
#include "runtime/cuda/hook.h"
#include "runtime/kernels/looks.h"
#include "runtime/report/counters.h"

namespace cusan {
namespace {

Lane laneOf(Context& cusan, CUstream stream) { return cusan->streams().find(cusan.stream(stream)).lane; }

/// A capture that has gone wrong ends too. A call from the wrong thread or stream leaves it open.
void endCapture(Context& cusan, CUstream stream, const CUgraph* graph) {
  const bool made = cusan.forward() && graph != nullptr;
  const CUresult result = cusan.result();
  if (result == CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD || result == CUDA_ERROR_STREAM_CAPTURE_UNMATCHED) return;
  cusan->graphs().endCapture(laneOf(cusan, stream), made ? *graph : nullptr);
}

void instantiate(Context& cusan, const CUgraphExec* executable, CUgraph graph) {
  GraphMaking making(cusan.call, nullptr, cusan->graphs()[graph].nodes());
  if (!cusan.forward()) return;
  cusan->graphs().instantiate(*executable, graph);
  making.made(*executable);
}

void update(Context& cusan, CUgraphExec executable, CUgraph graph) {
  GraphMaking making(cusan.call, executable, cusan->graphs()[graph].nodes());
  if (!cusan.forward()) return;
  cusan->graphs().update(executable, graph);
  making.made(executable);
}

void launch(Context& cusan, CUgraphExec executable, CUstream raw) {
  const StreamHandle stream = cusan.stream(raw);
  count(Counter::GraphLaunches);
  if (!cusan->capturing(stream)) return launchGraph(cusan.call, executable, stream, [&] { return cusan.forward(); });
  cusan->graphs().distrustCapture(laneOf(cusan, raw));
  cusan.forward();
}

}  // namespace

// clang-format off
CUSAN_AFTER(PTSZ, cuStreamBeginCapture, (CUstream stream), cusan->graphs().beginCapture(laneOf(cusan, stream)))
CUSAN_AFTER(PTSZ, cuStreamBeginCapture_v2, (CUstream stream), cusan->graphs().beginCapture(laneOf(cusan, stream)))
CUSAN_AFTER(PTSZ, cuStreamBeginCaptureToGraph, (CUstream stream, CUgraph graph, const Handle* after, Word, size_t count),
            cusan->graphs().beginCapture(laneOf(cusan, stream), graph, {after, count}))
CUSAN_AFTER(PTSZ, cuStreamUpdateCaptureDependencies, (CUstream stream),
            cusan->graphs().distrustCapture(laneOf(cusan, stream)))
CUSAN_AFTER(PTSZ, cuStreamUpdateCaptureDependencies_v2, (CUstream stream),
            cusan->graphs().distrustCapture(laneOf(cusan, stream)))
CUSAN_AROUND(PTSZ, cuStreamEndCapture, (CUstream stream, CUgraph* graph), endCapture(cusan, stream, graph))

CUSAN_AFTER(PLAIN, cuGraphCreate, (CUgraph* graph), cusan->graphs().create(*graph))
CUSAN_AFTER(PLAIN, cuGraphClone, (CUgraph* clone, CUgraph graph), cusan->graphs().clone(*clone, graph))
CUSAN_AROUND(PLAIN, cuGraphDestroy, (CUgraph graph), cusan->graphs().destroy(graph); cusan.forward())

CUSAN_AROUND(PLAIN, cuGraphInstantiate, (CUgraphExec* made, CUgraph graph), instantiate(cusan, made, graph))
CUSAN_AROUND(PLAIN, cuGraphInstantiate_v2, (CUgraphExec* made, CUgraph graph), instantiate(cusan, made, graph))
CUSAN_AROUND(PLAIN, cuGraphInstantiateWithFlags, (CUgraphExec* made, CUgraph graph), instantiate(cusan, made, graph))
CUSAN_AROUND(PTSZ, cuGraphInstantiateWithParams, (CUgraphExec* made, CUgraph graph), instantiate(cusan, made, graph))
CUSAN_AROUND(PLAIN, cuGraphExecUpdate, (CUgraphExec executable, CUgraph graph), update(cusan, executable, graph))
CUSAN_AROUND(PLAIN, cuGraphExecUpdate_v2, (CUgraphExec executable, CUgraph graph), update(cusan, executable, graph))
CUSAN_AROUND(PLAIN, cuGraphExecDestroy, (CUgraphExec executable),
             cusan->graphs().destroyExecutable(executable); cusan.forward())
CUSAN_AROUND(PTSZ, cuGraphLaunch, (CUgraphExec executable, CUstream stream), launch(cusan, executable, stream))
// clang-format on

}  // namespace cusan
