// Building and changing graphs node by node. The calls for each kind of node come down to those for any kind.
#include "runtime/cuda/edges.h"
#include "runtime/cuda/host_functions.h"
#include "runtime/cuda/operands.h"
#include "runtime/kernels/looks.h"
#include "runtime/report/counters.h"

namespace cusan {
namespace {

/// What a call says of a node. It is read before the call, so that it can divert a host function.
struct Described {
  Work work{};
  /// For a child graph.
  CUgraph child = nullptr;
  /// For an allocation, whose address the call gives.
  const CUDA_MEM_ALLOC_NODE_PARAMS* allocation = nullptr;
  bool understood = true;
};

/// Of any version of the parameters. Only the later ones may name a CUkernel in place of the function.
Described kernelNode(Context& cusan, const auto& node) {
  void* function = node.func;
  if constexpr (requires { node.kern; }) function = function != nullptr ? function : node.kern;
  const Shape shape{node.gridDimX, node.gridDimY, node.gridDimZ, node.blockDimX, node.blockDimY, node.blockDimZ};
  auto launch = describeLaunch(cusan.call, {function, shape, node.kernelParams, node.extra});
  return {{.kernel = std::make_shared<const KernelLaunch>(std::move(launch))}};
}

Described copyNode(Context& cusan, const CUDA_MEMCPY3D& copy) {
  const Transfer transfer = transferOf(cusan, copy);
  return {cusan->copyWork(cusan.origin, transfer.to, transfer.from)};
}

Described setNode(Context& cusan, const auto& set) {
  return {cusan->setWork(cusan.origin, rowsOf(set.dst, set.pitch, set.width * set.elementSize, set.height))};
}

/// Makes CUDA call it through us. A null function goes through as it is, for CUDA to refuse.
Described hostNode(Context& cusan, auto& host) {
  if (host.fn == nullptr) return {};
  // Never freed: clones and executables of the graph keep it.
  auto* function = new HostFunction{reinterpret_cast<void*>(host.fn), host.userData};
  host.fn = callHostFunction;
  host.userData = function;
  return {Detector::hostWork(cusan.origin, *function)};
}

void add(Context& cusan, const Handle* node, CUgraph graph, std::span<const Handle> after, Described described,
         const EdgeData* data = nullptr) {
  if (!cusan.forward()) return;
  const std::vector<Edge> edges = edgesOf(data, after.size());
  Graph& target = cusan->graphs()[graph];
  if (described.child != nullptr) return target.addChild(*node, cusan->graphs()[described.child], after, edges);
  if (const auto* made = described.allocation) {
    described.work = cusan->allocationWork(cusan.origin, bytesAt(made->dptr, made->bytesize), Space::Device);
  }
  target.add(*node, std::move(described.work), after, edges);
  target.trusted = target.trusted && described.understood;
}

void change(Context& cusan, Handle node, const Described& described) {
  if (!cusan.forward()) return;
  if (!described.understood || described.child != nullptr) return cusan->graphs().distrustNode(node);
  cusan->graphs().replaceNode(node, described.work);
}

void changeInExecutable(Context& cusan, CUgraphExec executable, Handle node, Described described) {
  Graph given = described.child != nullptr ? cusan->graphs()[described.child].flattened() : Graph();
  if (described.child == nullptr) given.add(described.work, {});
  GraphMaking making(cusan.call, executable, given);
  if (!cusan.forward()) return;
  Executable* known = cusan->graphs().findExecutable(executable);
  if (known == nullptr) return;
  Graph& graph = known->graph;
  const bool replaced =
      described.child != nullptr ? graph.replaceChild(node, given) : graph.replace(node, std::move(described.work));
  graph.trusted = graph.trusted && replaced && described.understood;
  making.made(executable);
}

/// Hands `use` the node, and CUDA a copy of its parameters, which are the call's argument `index`.
void withHostNode(Context& cusan, size_t index, auto use) {
  const auto* given = hooks::as<const CUDA_HOST_NODE_PARAMS*>(cusan.arguments[index]);
  if (given == nullptr) return void(cusan.forward());
  CUDA_HOST_NODE_PARAMS host = *given;
  cusan.arguments[index] = reinterpret_cast<Word>(&host);
  use(hostNode(cusan, host));
}

#if CUDA_VERSION >= 12020
Described anyNode(Context& cusan, CUgraphNodeParams& node) {
  switch (node.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return kernelNode(cusan, node.kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return copyNode(cusan, node.memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return setNode(cusan, node.memset);
    case CU_GRAPH_NODE_TYPE_HOST:
      return hostNode(cusan, node.host);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return {.child = node.graph.graph};
    case CU_GRAPH_NODE_TYPE_EMPTY:
      return {};
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return {{.records = node.eventRecord.event}};
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return {{.waitsFor = node.eventWait.event}};
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      return {.allocation = reinterpret_cast<const CUDA_MEM_ALLOC_NODE_PARAMS*>(&node.alloc)};
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return {cusan->releaseWork(cusan.origin, node.free.dptr)};
    default:
      return {.understood = false};
  }
}

/// As `withHostNode`. Other nodes keep the program's own parameters, which the call may write to.
void withAnyNode(Context& cusan, size_t index, auto use) {
  auto* given = hooks::as<CUgraphNodeParams*>(cusan.arguments[index]);
  if (given == nullptr) return void(cusan.forward());
  CUgraphNodeParams copy = *given;
  CUgraphNodeParams& passed = given->type == CU_GRAPH_NODE_TYPE_HOST ? copy : *given;
  cusan.arguments[index] = reinterpret_cast<Word>(&passed);
  use(anyNode(cusan, passed));
}
#endif

void addDependencies(Context& cusan, CUgraph graph, const Handle* from, const Handle* to, size_t count,
                     const EdgeData* data = nullptr) {
  for (size_t i = 0; i < count; ++i) {
    cusan->graphs()[graph].addDependency(from[i], to[i], data != nullptr ? edgeOf(data[i]) : Edge::Full);
  }
}

void removeNode(Context& cusan, Handle node) {
  count(Counter::CallsNotUnderstood);
  cusan->graphs().replaceNode(node, {});
  cusan->graphs().distrustNode(node);
}

void distrust(Context& cusan, CUgraphExec executable) {
  count(Counter::CallsNotUnderstood);
  if (Executable* known = cusan->graphs().findExecutable(executable)) known->graph.trusted = false;
}

}  // namespace

// clang-format off
#define CUSAN_NEW_NODE const Handle* node, CUgraph graph, const Handle* after
#define CUSAN_ADD(what, parameter, described)                                        \
  CUSAN_AROUND(PLAIN, cuGraphAdd##what, (CUSAN_NEW_NODE, size_t count, parameter),   \
               add(cusan, node, graph, {after, count}, described))

/// Adding a kind of node, changing it in a graph, and changing it in an executable.
#define CUSAN_NODE(kind, set, version, parameter, described)                                                          \
  CUSAN_ADD(kind##Node##version, parameter, described)                                                                \
  CUSAN_AROUND(PLAIN, cuGraph##kind##Node##set##version, (Handle node, parameter), change(cusan, node, described))    \
  CUSAN_AROUND(PLAIN, cuGraphExec##kind##Node##set##version, (CUgraphExec executable, Handle node, parameter),        \
               changeInExecutable(cusan, executable, node, described))
/// Null parameters are for CUDA to refuse.
#define CUSAN_IF_GIVEN(describe) (given != nullptr ? describe(cusan, *given) : Described{})

CUSAN_NODE(Kernel, SetParams, , const CUDA_KERNEL_NODE_PARAMS_v1* given, CUSAN_IF_GIVEN(kernelNode))
CUSAN_NODE(Kernel, SetParams, _v2, const CUDA_KERNEL_NODE_PARAMS_v2* given, CUSAN_IF_GIVEN(kernelNode))
CUSAN_NODE(Memcpy, SetParams, , const CUDA_MEMCPY3D* given, CUSAN_IF_GIVEN(copyNode))
CUSAN_NODE(Memset, SetParams, , const CUDA_MEMSET_NODE_PARAMS* given, CUSAN_IF_GIVEN(setNode))
CUSAN_NODE(EventRecord, SetEvent, , CUevent event, Described{{.records = event}})
CUSAN_NODE(EventWait, SetEvent, , CUevent event, Described{{.waitsFor = event}})
CUSAN_NODE(BatchMemOp, SetParams, , Word, Described{.understood = false})
CUSAN_NODE(ExternalSemaphoresSignal, SetParams, , Word, Described{})
CUSAN_NODE(ExternalSemaphoresWait, SetParams, , Word, Described{{.waitsUnseen = cusan.origin.call}})
CUSAN_ADD(EmptyNode, Word, Described{})
CUSAN_ADD(MemAllocNode, const CUDA_MEM_ALLOC_NODE_PARAMS* given, Described{.allocation = given})
CUSAN_ADD(MemFreeNode, Word start, Described{cusan->releaseWork(cusan.origin, start)})
CUSAN_ADD(ChildGraphNode, CUgraph child, Described{.child = child})
CUSAN_AROUND(PLAIN, cuGraphExecChildGraphNodeSetParams, (CUgraphExec executable, Handle node, CUgraph child),
             changeInExecutable(cusan, executable, node, {.child = child}))

#define CUSAN_TO_ADD(edges) [&](Described it) { add(cusan, node, graph, {after, count}, std::move(it), edges); }
#define CUSAN_TO_CHANGE [&](const Described& it) { change(cusan, node, it); }
#define CUSAN_TO_CHANGE_EXECUTABLE [&](Described it) { changeInExecutable(cusan, executable, node, std::move(it)); }
CUSAN_AROUND(PLAIN, cuGraphAddHostNode, (CUSAN_NEW_NODE, size_t count), withHostNode(cusan, 4, CUSAN_TO_ADD(nullptr)))
CUSAN_AROUND(PLAIN, cuGraphHostNodeSetParams, (Handle node), withHostNode(cusan, 1, CUSAN_TO_CHANGE))
CUSAN_AROUND(PLAIN, cuGraphExecHostNodeSetParams, (CUgraphExec executable, Handle node),
             withHostNode(cusan, 2, CUSAN_TO_CHANGE_EXECUTABLE))
#if CUDA_VERSION >= 12020
CUSAN_AROUND(PLAIN, cuGraphAddNode, (CUSAN_NEW_NODE, size_t count), withAnyNode(cusan, 4, CUSAN_TO_ADD(nullptr)))
CUSAN_AROUND(PLAIN, cuGraphAddNode_v2, (CUSAN_NEW_NODE, const EdgeData* edges, size_t count),
             withAnyNode(cusan, 5, CUSAN_TO_ADD(edges)))
CUSAN_AROUND(PLAIN, cuGraphNodeSetParams, (Handle node), withAnyNode(cusan, 1, CUSAN_TO_CHANGE))
CUSAN_AROUND(PLAIN, cuGraphExecNodeSetParams, (CUgraphExec executable, Handle node),
             withAnyNode(cusan, 2, CUSAN_TO_CHANGE_EXECUTABLE))
#endif

CUSAN_AFTER(PLAIN, cuGraphAddDependencies, (CUgraph graph, const Handle* from, const Handle* to, size_t count),
            addDependencies(cusan, graph, from, to, count))
CUSAN_AFTER(PLAIN, cuGraphAddDependencies_v2,
            (CUgraph graph, const Handle* from, const Handle* to, const EdgeData* edges, size_t count),
            addDependencies(cusan, graph, from, to, count, edges))
CUSAN_AFTER(PLAIN, cuGraphRemoveDependencies, (CUgraph graph), cusan->graphs()[graph].trusted = false)
CUSAN_AFTER(PLAIN, cuGraphRemoveDependencies_v2, (CUgraph graph), cusan->graphs()[graph].trusted = false)
CUSAN_AFTER(PLAIN, cuGraphDestroyNode, (Handle node), removeNode(cusan, node))
CUSAN_AFTER(PLAIN, cuGraphNodeSetEnabled, (CUgraphExec executable), distrust(cusan, executable))
// clang-format on

}  // namespace cusan
