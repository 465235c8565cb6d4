// Making, instantiating and launching graphs.
#include "runtime/cuda/hook.h"
#include "runtime/kernels/looks.h"
#include "runtime/probes/dependent_launch.h"
#include "runtime/report/counters.h"

namespace cusan {
namespace {

void instantiate(Context& cusan, const CUgraphExec* executable, CUgraph graph) {
  GraphMaking making(cusan.call, nullptr, cusan->graphs()[graph].flattened());
  if (!cusan.forward()) return;
  cusan->graphs().instantiate(*executable, graph);
  making.made(*executable);
}

void update(Context& cusan, CUgraphExec executable, CUgraph graph) {
  GraphMaking making(cusan.call, executable, cusan->graphs()[graph].flattened());
  if (!cusan.forward()) return;
  cusan->graphs().update(executable, graph);
  making.made(executable);
}

void launch(Context& cusan, CUgraphExec executable, CUstream raw) {
  const StreamHandle stream = cusan.stream(raw);
  count(Counter::GraphLaunches);
  probes::admitOverlapsIn(cusan.call, executable);
  if (!cusan->capturing(stream)) return launchGraph(cusan.call, executable, stream, [&] { return cusan.forward(); });
  cusan->graphs().distrustCapture(cusan->streams().find(stream).lane);
  cusan.forward();
}

}  // namespace

// clang-format off
CUSAN_AFTER(PLAIN, cuGraphCreate, (CUgraph* graph), cusan->graphs().create(*graph))
CUSAN_AFTER(PLAIN, cuGraphClone, (CUgraph* clone, CUgraph graph), cusan->graphs().clone(*clone, graph))
CUSAN_AFTER(PLAIN, cuGraphChildGraphNodeGetGraph, (Handle node, CUgraph* child), cusan->graphs().foundChild(node, *child))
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
