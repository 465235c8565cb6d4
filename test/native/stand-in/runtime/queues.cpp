// Streams, events and graphs, whose handles are the driver's.
#include <memory>

#include "runtime.h"

namespace {

/// The two APIs' callbacks take different kinds of status.
CUresult addCallback(CUstream stream, cudaStreamCallback_t function, void* data, unsigned flags) {
  struct Callback {
    cudaStreamCallback_t function;
    void* data;
  };
  const auto run = [](CUstream stream, CUresult status, void* stored) {
    const std::unique_ptr<Callback> callback(static_cast<Callback*>(stored));
    callback->function(stream, static_cast<cudaError_t>(status), callback->data);
  };
  return DRIVER(cuStreamAddCallback, 5000)(stream, run, new Callback{function, data}, flags);
}

CUDA_KERNEL_NODE_PARAMS describe(const cudaKernelNodeParams& node) {
  CUfunction function = nullptr;
  DRIVER(cuKernelGetFunction, 12000)(&function, kernelOf(node.func));
  const auto [stub, grid, block, shared, arguments, extra] = node;
  return {function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, arguments, extra, nullptr, nullptr};
}

CUDA_MEMSET_NODE_PARAMS describe(const cudaMemsetParams& node) {
  return {addressOf(node.dst), node.pitch, node.value, node.elementSize, node.width, node.height};
}

CUDA_MEMCPY3D describe(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return describeBox({nullptr, {}, {const_cast<void*>(from), 0, 0, 0}, nullptr, {}, {to, 0, 0, 0}, {size, 1, 1}, kind});
}

/// The address of a temporary, for the call that it is an argument of.
template <typename T>
const T* at(const T& value) {
  return &value;
}

}  // namespace

#define NODE CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count

// clang-format off
DEFINE(cudaStreamCreate, (CUstream* stream), DRIVER(cuStreamCreate, 2000)(stream, 0))
DEFINE(cudaStreamCreateWithFlags, (CUstream* stream, unsigned flags), DRIVER(cuStreamCreate, 2000)(stream, flags))
DEFINE(cudaStreamCreateWithPriority, (CUstream* stream, unsigned flags, int priority),
       DRIVER(cuStreamCreateWithPriority, 5050)(stream, flags, priority))
DEFINE(cudaStreamDestroy, (CUstream stream), DRIVER(cuStreamDestroy, 4000)(stream))
DEFINE(cudaEventCreate, (CUevent* event), DRIVER(cuEventCreate, 2000)(event, 0))
DEFINE(cudaEventCreateWithFlags, (CUevent* event, unsigned flags), DRIVER(cuEventCreate, 2000)(event, flags))
DEFINE(cudaEventDestroy, (CUevent event), DRIVER(cuEventDestroy, 4000)(event))
DEFINE_TWINS(cudaEventRecord, _ptsz, (CUevent event, CUstream stream), DRIVER(cuEventRecord, 2000)(event, stream))
DEFINE_TWINS(cudaEventRecordWithFlags, _ptsz, (CUevent event, CUstream stream, unsigned flags),
             DRIVER(cuEventRecordWithFlags, 11010)(event, stream, flags))
DEFINE_TWINS(cudaStreamWaitEvent, _ptsz, (CUstream stream, CUevent event, unsigned flags),
             DRIVER(cuStreamWaitEvent, 3020)(stream, event, flags))

DEFINE(cudaEventSynchronize, (CUevent event), DRIVER(cuEventSynchronize, 2000)(event))
DEFINE_TWINS(cudaStreamSynchronize, _ptsz, (CUstream stream), DRIVER(cuStreamSynchronize, 2000)(stream))
DEFINE(cudaEventQuery, (CUevent event), DRIVER(cuEventQuery, 2000)(event))
DEFINE(cudaEventElapsedTime, (float* time, CUevent start, CUevent end), DRIVER(cuEventElapsedTime, 12080)(time, start, end))
DEFINE_TWINS(cudaStreamQuery, _ptsz, (CUstream stream), DRIVER(cuStreamQuery, 2000)(stream))

DEFINE_TWINS(cudaLaunchHostFunc, _ptsz, (CUstream stream, cudaHostFn_t function, void* data),
             DRIVER(cuLaunchHostFunc, 10000)(stream, function, data))
DEFINE_TWINS(cudaStreamAddCallback, _ptsz, (CUstream stream, cudaStreamCallback_t function, void* data, unsigned flags),
             addCallback(stream, function, data, flags))

DEFINE_TWINS(cudaStreamBeginCapture, _ptsz, (CUstream stream, cudaStreamCaptureMode mode),
             DRIVER(cuStreamBeginCapture, 10010)(stream, static_cast<CUstreamCaptureMode>(mode)))
DEFINE_TWINS(cudaStreamEndCapture, _ptsz, (CUstream stream, CUgraph* graph), DRIVER(cuStreamEndCapture, 10000)(stream, graph))
DEFINE(cudaStreamGetCaptureInfo, (CUstream stream, cudaStreamCaptureStatus* status, unsigned long long*, CUgraph* graph,
                                  const CUgraphNode** nodes, const cudaGraphEdgeData**, size_t* count),
       DRIVER(cuStreamGetCaptureInfo, 12030)(stream, reinterpret_cast<CUstreamCaptureStatus*>(status), nullptr, graph, nodes,
                                             nullptr, count))
DEFINE(cudaStreamUpdateCaptureDependencies,
       (CUstream stream, CUgraphNode* nodes, const cudaGraphEdgeData* edges, size_t count, unsigned flags),
       DRIVER(cuStreamUpdateCaptureDependencies, 12030)(stream, nodes, reinterpret_cast<const CUgraphEdgeData*>(edges), count,
                                                        flags))
DEFINE(cudaGraphChildGraphNodeGetGraph, (CUgraphNode node, CUgraph* child), DRIVER(cuGraphChildGraphNodeGetGraph, 10000)(node, child))
DEFINE(cudaGraphCreate, (CUgraph* graph, unsigned flags), DRIVER(cuGraphCreate, 10000)(graph, flags))
DEFINE(cudaGraphDestroy, (CUgraph graph), DRIVER(cuGraphDestroy, 10000)(graph))
DEFINE(cudaGraphDestroyNode, (CUgraphNode node), DRIVER(cuGraphDestroyNode, 10000)(node))
DEFINE(cudaGraphInstantiate, (CUgraphExec* executable, CUgraph graph, unsigned long long flags),
       DRIVER(cuGraphInstantiateWithFlags, 11040)(executable, graph, flags))
DEFINE(cudaGraphExecDestroy, (CUgraphExec executable), DRIVER(cuGraphExecDestroy, 10000)(executable))
DEFINE(cudaGraphExecUpdate, (CUgraphExec executable, CUgraph graph, cudaGraphExecUpdateResultInfo* result),
       DRIVER(cuGraphExecUpdate, 12000)(executable, graph, reinterpret_cast<CUgraphExecUpdateResultInfo*>(result)))
DEFINE(cudaGraphExecKernelNodeSetParams, (CUgraphExec executable, CUgraphNode node, const cudaKernelNodeParams* kernel),
       DRIVER(cuGraphExecKernelNodeSetParams, 12000)(executable, node, at(describe(*kernel))))
DEFINE_TWINS(cudaGraphLaunch, _ptsz, (CUgraphExec executable, CUstream stream), DRIVER(cuGraphLaunch, 10000)(executable, stream))
DEFINE(cudaGraphAddDependencies,
       (CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, const cudaGraphEdgeData* edges, size_t count),
       DRIVER(cuGraphAddDependencies, 12030)(graph, from, to, reinterpret_cast<const CUgraphEdgeData*>(edges), count))
DEFINE(cudaGraphAddKernelNode, (NODE, const cudaKernelNodeParams* kernel),
       DRIVER(cuGraphAddKernelNode, 12000)(node, graph, after, count, at(describe(*kernel))))
DEFINE(cudaGraphAddMemsetNode, (NODE, const cudaMemsetParams* set),
       DRIVER(cuGraphAddMemsetNode, 10000)(node, graph, after, count, at(describe(*set)), context()))
DEFINE(cudaGraphAddMemcpyNode1D, (NODE, void* to, const void* from, size_t size, cudaMemcpyKind kind),
       DRIVER(cuGraphAddMemcpyNode, 10000)(node, graph, after, count, at(describe(to, from, size, kind)), context()))
DEFINE(cudaGraphAddHostNode, (NODE, const cudaHostNodeParams* host),
       DRIVER(cuGraphAddHostNode, 10000)(node, graph, after, count, at(CUDA_HOST_NODE_PARAMS{host->fn, host->userData})))
DEFINE(cudaGraphAddChildGraphNode, (NODE, CUgraph child), DRIVER(cuGraphAddChildGraphNode, 10000)(node, graph, after, count, child))
// clang-format on
