// Building and changing graphs node by node.
#include "runtime/cuda/host_functions.h"
#include "runtime/cuda/operands.h"

using namespace cusan;

namespace {

/// Of cudaKernelNodeParams or its V2, and likewise below.
Work kernelWork(const Context& cusan, const auto& kernel) {
  Launch launch = launchOf(kernel.func, kernel.gridDim, kernel.blockDim, kernel.kernelParams);
  launch.packed = kernel.extra != nullptr;
  return cusan->kernelWork(cusan.origin, launch);
}

Work copyWork(const Context& cusan, const Transfer& transfer) {
  return cusan->copyWork(cusan.origin, transfer.to, transfer.from);
}

Work setWork(const Context& cusan, const auto& set) {
  return cusan->setWork(cusan.origin, rowsOf(set.dst, set.pitch, set.width * set.elementSize, set.height));
}

Work allocationWork(const Context& cusan, const auto& allocation) {
  return cusan->allocationWork(cusan.origin, Range::of(allocation.dptr, allocation.bytesize), Space::Device);
}

Work recordWork(cudaEvent_t event) { return {.touches = {}, .records = event}; }
Work waitWork(cudaEvent_t event) { return {.touches = {}, .waitsFor = event}; }

/// A host node's parameters as CUDA gets them. Null ones go through as they are, for CUDA to refuse.
class Diverted {
 public:
  explicit Diverted(const cudaHostNodeParams* host) : given_(host) {
    // Never freed: clones and executables of the graph keep it.
    if (host != nullptr && host->fn != nullptr) {
      diverted_ = {callHostFunction, new HostFunction{reinterpret_cast<void*>(host->fn), host->userData}};
    }
  }
  [[nodiscard]] const cudaHostNodeParams* get() const { return diverted_.fn != nullptr ? &diverted_ : given_; }
  [[nodiscard]] Work work(const Context& cusan) const {
    return cusan->hostWork(cusan.origin, *static_cast<HostFunction*>(diverted_.userData));
  }

 private:
  const cudaHostNodeParams* given_;
  cudaHostNodeParams diverted_{};
};

void addDependencies(const Context& cusan, cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                     size_t count) {
  for (size_t i = 0; i < count; ++i) cusan->graphs()[graph].addDependency(from[i], to[i]);
}

#if CUDART_VERSION >= 12020
std::optional<Work> workOf(const Context& cusan, const cudaGraphNodeParams& node) {
  switch (node.type) {
    case cudaGraphNodeTypeKernel:
      return kernelWork(cusan, node.kernel);
    case cudaGraphNodeTypeMemcpy:
      return copyWork(cusan, transferOf(cusan, node.memcpy.copyParams));
    case cudaGraphNodeTypeMemset:
      return setWork(cusan, node.memset);
    case cudaGraphNodeTypeEmpty:
      return Work{};
    case cudaGraphNodeTypeEventRecord:
      return recordWork(node.eventRecord.event);
    case cudaGraphNodeTypeWaitEvent:
      return waitWork(node.eventWait.event);
    case cudaGraphNodeTypeMemAlloc:
      return allocationWork(cusan, node.alloc);
    case cudaGraphNodeTypeMemFree:
      return cusan->releaseWork(cusan.origin, node.free.dptr);
    default:
      return std::nullopt;
  }
}

void addAnyNode(const Context& cusan, Handle node, Graph& graph, std::span<const Handle> after,
                const cudaGraphNodeParams& parameters) {
  if (parameters.type == cudaGraphNodeTypeGraph) {
    graph.addChild(node, cusan->graphs()[parameters.graph.graph], after);
    return;
  }
  const auto work = workOf(cusan, parameters);
  graph.add(node, work.value_or(Work{}), after);
  graph.trusted = graph.trusted && work.has_value();
}
#endif

}  // namespace

// clang-format off
#define CUSAN_NEW_NODE cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after

#define CUSAN_WRAP_ADD(name, parameters, arguments, work)                                                    \
  CUSAN_WRAP(name, (CUSAN_NEW_NODE, size_t count, CUSAN_LIST parameters),                                    \
             (node, graph, after, count, CUSAN_LIST arguments),                                              \
             cusan->graphs()[graph].add(*node, work, handlesOf(after, count)))

/// Adding a kind of node, changing it in a graph, and changing it in an executable.
#define CUSAN_WRAP_NODE(kind, add, change, parameters, arguments, work)                                      \
  CUSAN_WRAP_ADD(cudaGraphAdd##kind##add, parameters, arguments, work)                                       \
  CUSAN_WRAP(cudaGraph##kind##change, (cudaGraphNode_t node, CUSAN_LIST parameters),                         \
             (node, CUSAN_LIST arguments), cusan->graphs().replaceNode(node, work))                          \
  CUSAN_WRAP(cudaGraphExec##kind##change, (cudaGraphExec_t executable, cudaGraphNode_t node, CUSAN_LIST parameters), \
             (executable, node, CUSAN_LIST arguments), cusan->graphs().replaceNode(executable, node, work))

CUSAN_WRAP_NODE(KernelNode, , SetParams, (const cudaKernelNodeParams* kernel), (kernel), kernelWork(cusan, *kernel))
CUSAN_WRAP_NODE(MemsetNode, , SetParams, (const cudaMemsetParams* set), (set), setWork(cusan, *set))
CUSAN_WRAP_NODE(MemcpyNode, , SetParams, (const cudaMemcpy3DParms* copy), (copy),
                copyWork(cusan, transferOf(cusan, *copy)))
CUSAN_WRAP_NODE(MemcpyNode, 1D, SetParams1D, (void* to, const void* from, size_t size, cudaMemcpyKind kind),
                (to, from, size, kind), copyWork(cusan, transferOf(cusan, to, from, size, kind)))
CUSAN_WRAP_NODE(MemcpyNode, ToSymbol, SetParamsToSymbol,
                (const void* symbol, const void* from, size_t size, size_t offset, cudaMemcpyKind kind),
                (symbol, from, size, offset, kind),
                copyWork(cusan, transferOf(cusan, partOf(cusan, symbol, offset, size), Range::of(from, size), kind)))
CUSAN_WRAP_NODE(MemcpyNode, FromSymbol, SetParamsFromSymbol,
                (void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind),
                (to, symbol, size, offset, kind),
                copyWork(cusan, transferOf(cusan, Range::of(to, size), partOf(cusan, symbol, offset, size), kind)))
CUSAN_WRAP_NODE(EventRecordNode, , SetEvent, (cudaEvent_t event), (event), recordWork(event))
CUSAN_WRAP_NODE(EventWaitNode, , SetEvent, (cudaEvent_t event), (event), waitWork(event))
CUSAN_WRAP_ADD(cudaGraphAddMemAllocNode, (cudaMemAllocNodeParams* memory), (memory), allocationWork(cusan, *memory))
CUSAN_WRAP_ADD(cudaGraphAddMemFreeNode, (void* start), (start), cusan->releaseWork(cusan.origin, start))
CUSAN_WRAP(cudaGraphAddEmptyNode, (CUSAN_NEW_NODE, size_t count), (node, graph, after, count),
           cusan->graphs()[graph].add(*node, {}, handlesOf(after, count)))
CUSAN_WRAP(cudaGraphAddChildGraphNode, (CUSAN_NEW_NODE, size_t count, cudaGraph_t child),
           (node, graph, after, count, child),
           cusan->graphs()[graph].addChild(*node, cusan->graphs()[child], handlesOf(after, count)))

CUSAN_WRAP_AROUND(cudaGraphAddHostNode, cudaGraphAddHostNode, false,
                  (CUSAN_NEW_NODE, size_t count, const cudaHostNodeParams* given), const Diverted host(given),
                  (node, graph, after, count, host.get()),
                  cusan->graphs()[graph].add(*node, host.work(cusan), handlesOf(after, count)))

// CUDA 12.3 added forms with edge data under the names of _v2, and CUDA 13 gave them the plain names.
#define CUSAN_WRAP_DEPENDENCIES(name, edgeParameter, edgeArgument)                                                 \
  CUSAN_WRAP(name, (cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,                     \
                    CUSAN_LIST edgeParameter size_t count),                                                        \
             (graph, from, to, CUSAN_LIST edgeArgument count), addDependencies(cusan, graph, from, to, count))
#define CUSAN_WRAP_ANY_NODE(name, edgeParameter, edgeArgument)                                                     \
  CUSAN_WRAP(name, (CUSAN_NEW_NODE, CUSAN_LIST edgeParameter size_t count, cudaGraphNodeParams* parameters),       \
             (node, graph, after, CUSAN_LIST edgeArgument count, parameters),                                      \
             addAnyNode(cusan, *node, cusan->graphs()[graph], handlesOf(after, count), *parameters))

#if CUDART_VERSION >= 13000
CUSAN_WRAP_DEPENDENCIES(cudaGraphAddDependencies, (const cudaGraphEdgeData* edges, ), (edges, ))
CUSAN_WRAP_ANY_NODE(cudaGraphAddNode, (const cudaGraphEdgeData* edges, ), (edges, ))
#else
CUSAN_WRAP_DEPENDENCIES(cudaGraphAddDependencies, (), ())
#if CUDART_VERSION >= 12020
CUSAN_WRAP_ANY_NODE(cudaGraphAddNode, (), ())
#endif
#if CUDART_VERSION >= 12030
CUSAN_WRAP_DEPENDENCIES(cudaGraphAddDependencies_v2, (const cudaGraphEdgeData* edges, ), (edges, ))
CUSAN_WRAP_ANY_NODE(cudaGraphAddNode_v2, (const cudaGraphEdgeData* edges, ), (edges, ))
#endif
#endif
// clang-format on
