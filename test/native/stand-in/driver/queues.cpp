// Streams, events and graphs. Host functions run as late as they may: when the host next waits for anything.
#include <functional>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "driver.h"

using Functions = std::vector<std::function<void()>>;

/// What the stand-in keeps of a graph.
struct Contents {
  Functions functions;
  std::vector<StandInLaunch> launches;

  void add(const Contents& more) {
    functions.insert(functions.end(), more.functions.begin(), more.functions.end());
    launches.insert(launches.end(), more.launches.begin(), more.launches.end());
  }
};
struct CUgraph_st : Contents {
  bool isBeingCaptured = false;
  std::vector<CUgraph> children{};

  [[nodiscard]] Contents flattened() const {
    Contents all = *this;
    for (CUgraph child : children) all.add(child->flattened());
    return all;
  }
};
struct CUgraphExec_st : Contents {};
struct CUgraphNode_st {
  StandInLaunch kernel{};
  std::vector<void*> arguments{};
  CUgraph child = nullptr;
};
using Nodes = std::vector<CUgraphNode>;
struct CUstream_st {
  unsigned flags = 0;
  CUcontext context = nullptr;
  CUgraph capture = nullptr;
  /// What the next captured node depends on. Only kernels get nodes.
  Nodes last{};
};
struct CUevent_st {
  CUgraph capture = nullptr;
  Nodes last{};
};

/// Lets a program act between the end of a stream and the return of cuStreamDestroy.
void (*standInAfterDestroy)() = nullptr;
void (*standInRunKernel)(const StandInLaunch&) = nullptr;

namespace {

std::recursive_mutex lock;
auto& queued = *new Functions;
CUstream destroyed = nullptr;

bool isDefault(CUstream stream) {
  return stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

CUgraph captureOf(CUstream stream) {
  CUgraph graph = isDefault(stream) ? nullptr : stream->capture;
  return graph != nullptr && graph->isBeingCaptured ? graph : nullptr;
}

/// Like CUDA, gives out the handle of the stream that was last destroyed.
CUresult createStream(CUstream* stream, unsigned flags) {
  const std::scoped_lock hold(lock);
  *stream = destroyed != nullptr ? std::exchange(destroyed, nullptr) : new CUstream_st;
  return give(*stream, CUstream_st{flags, currentContext()});
}

CUresult destroyStream(CUstream stream) {
  std::unique_lock hold(lock);
  destroyed = stream;
  hold.unlock();
  if (standInAfterDestroy != nullptr) standInAfterDestroy();
  return CUDA_SUCCESS;
}

CUresult queue(CUstream stream, const Contents& work) {
  const std::scoped_lock hold(lock);
  if (CUgraph graph = captureOf(stream)) return graph->add(work), CUDA_SUCCESS;
  queued.insert(queued.end(), work.functions.begin(), work.functions.end());
  for (const StandInLaunch& launch : work.launches) {
    if (standInRunKernel != nullptr) standInRunKernel(launch);
  }
  return CUDA_SUCCESS;
}

StandInLaunch inNode(CUgraphNode node, StandInLaunch launch) {
  launch.node = node;
  *node = {launch};
  for (std::string& argument : node->kernel.arguments) node->arguments.push_back(argument.data());
  return launch;
}

CUresult launch(CUstream stream, CUfunction function, unsigned blocks, unsigned threads, void** arguments) {
  const StandInLaunch launch = describeLaunch(function, blocks, threads, arguments);
  if (captureOf(stream) == nullptr) return queue(stream, {{}, {launch}});
  stream->last = {new CUgraphNode_st};
  return queue(stream, {{}, {inNode(stream->last[0], launch)}});
}

StandInLaunch launchOf(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS& kernel) {
  return inNode(node, describeLaunch(kernel.func, kernel.gridDimX, kernel.blockDimX, kernel.kernelParams));
}

CUresult addNode(CUgraphNode* node, CUgraph graph, const Contents& contents) {
  graph->add(contents);
  return give(node, new CUgraphNode_st);
}

CUresult addChildNode(CUgraphNode* node, CUgraph graph, CUgraph child) {
  return give(node, new CUgraphNode_st{.child = graph->children.emplace_back(new CUgraph_st{child->flattened()})});
}

CUresult addKernelNode(CUgraphNode* node, CUgraph graph, const CUDA_KERNEL_NODE_PARAMS& kernel) {
  *node = new CUgraphNode_st;
  return graph->launches.push_back(launchOf(*node, kernel)), CUDA_SUCCESS;
}

CUresult changeKernelNode(CUgraphExec executable, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS& kernel) {
  for (StandInLaunch& launch : executable->launches) {
    if (launch.node == node) launch = launchOf(node, kernel);
  }
  return CUDA_SUCCESS;
}

/// While host functions are queued, every other query fails.
CUresult query() {
  static bool failed = false;
  const std::scoped_lock hold(lock);
  failed = !failed && !queued.empty();
  return failed ? CUDA_ERROR_NOT_READY : drain();
}

CUresult record(CUevent event, CUstream stream) {
  return give(event, captureOf(stream) != nullptr ? CUevent_st{stream->capture, stream->last} : CUevent_st{});
}

CUresult launchConfigured(const CUlaunchConfig& config, CUfunction function, void** arguments) {
  const CUresult result = launch(config.hStream, function, config.gridDimX, config.blockDimX, arguments);
  for (const auto& [id, padding, value] : std::span(config.attrs, config.numAttrs)) {
    if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT) record(value.programmaticEvent.event, config.hStream);
    if (id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT) record(value.launchCompletionEvent.event, config.hStream);
  }
  return result;
}

CUresult depend(CUstream stream, std::span<const CUgraphNode> nodes, bool replaces) {
  Nodes last = replaces ? Nodes() : stream->last;
  last.insert(last.end(), nodes.begin(), nodes.end());
  return give(&stream->last, last);
}

CUresult follow(CUstream stream, CUevent event) {
  if (event->capture == nullptr || !event->capture->isBeingCaptured) return CUDA_SUCCESS;
  return depend(stream, event->last, std::exchange(stream->capture, event->capture) != event->capture);
}

CUresult describeCapture(CUstream stream, CUstreamCaptureStatus* status, CUgraph* graph, const CUgraphNode** nodes,
                         size_t* count) {
  if (captureOf(stream) == nullptr) return give(status, CU_STREAM_CAPTURE_STATUS_NONE);
  give(graph, stream->capture);
  give(nodes, stream->last.data());
  give(count, stream->last.size());
  return give(status, CU_STREAM_CAPTURE_STATUS_ACTIVE);
}

}  // namespace

CUresult drain() {
  const std::scoped_lock hold(lock);
  for (const auto& function : std::exchange(queued, {})) function();
  return CUDA_SUCCESS;
}

#define DEFINE_NODE(name, ...) \
  DEFINE(name, (CUgraphNode * node, CUgraph, const CUgraphNode*, __VA_ARGS__), give(node, new CUgraphNode_st))

// clang-format off
DEFINE(cuStreamCreate, (CUstream* stream, unsigned flags), createStream(stream, flags))
DEFINE(cuStreamCreateWithPriority, (CUstream* stream, unsigned flags, int), createStream(stream, flags))
DEFINE(cuGreenCtxStreamCreate, (CUstream* stream, CUgreenCtx, unsigned flags, int), createStream(stream, flags))
DEFINE(cuGreenCtxRecordEvent, (CUgreenCtx, CUevent), CUDA_SUCCESS)
DEFINE(cuGreenCtxWaitEvent, (CUgreenCtx, CUevent), CUDA_SUCCESS)
DEFINE(cuStreamDestroy_v2, (CUstream stream), destroyStream(stream))
DEFINE_TWINS(cuStreamGetFlags, _ptsz, (CUstream stream, unsigned* flags), give(flags, isDefault(stream) ? 0 : stream->flags))
DEFINE_TWINS(cuStreamGetCtx, _ptsz, (CUstream stream, CUcontext* context),
             give(context, isDefault(stream) ? currentContext() : stream->context))
DEFINE(cuEventCreate, (CUevent* event, unsigned), give(event, new CUevent_st))
DEFINE_TWINS(cuEventRecord, _ptsz, (CUevent event, CUstream stream), record(event, stream))
DEFINE_TWINS(cuEventRecordWithFlags, _ptsz, (CUevent event, CUstream stream, unsigned flags),
             record(event, flags == 0 ? stream : nullptr))
DEFINE_TWINS(cuStreamWaitEvent, _ptsz, (CUstream stream, CUevent event, unsigned), follow(stream, event))

DEFINE(cuIpcGetEventHandle, (CUipcEventHandle* handle, CUevent), give(&handle->reserved[63], 1))
DEFINE(cuIpcOpenEventHandle, (CUevent* event, CUipcEventHandle handle),
       handle.reserved[63] == 1 ? give(event, new CUevent_st) : CUDA_ERROR_INVALID_VALUE)

DEFINE(cuEventSynchronize, (CUevent), drain())
DEFINE_TWINS(cuStreamSynchronize, _ptsz, (CUstream), drain())
DEFINE(cuEventQuery, (CUevent), query())
DEFINE(cuEventElapsedTime_v2, (float*, CUevent, CUevent), query())
DEFINE_TWINS(cuStreamQuery, _ptsz, (CUstream), query())

#define SHAPE unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned, unsigned
DEFINE_TWINS(cuLaunchKernel, _ptsz, (CUfunction function, SHAPE, CUstream stream, void** arguments, void**),
             launch(stream, function, blocks, threads, arguments))
DEFINE_TWINS(cuLaunchCooperativeKernel, _ptsz, (CUfunction function, SHAPE, CUstream stream, void** arguments),
             launch(stream, function, blocks, threads, arguments))
DEFINE_TWINS(cuLaunchKernelEx, _ptsz, (const CUlaunchConfig* config, CUfunction function, void** arguments, void**),
             launchConfigured(*config, function, arguments))
DEFINE_TWINS(cuLaunchHostFunc, _ptsz, (CUstream stream, CUhostFn function, void* data),
             queue(stream, {{[=] { function(data); }}, {}}))
DEFINE_TWINS(cuStreamAddCallback, _ptsz, (CUstream stream, CUstreamCallback callback, void* data, unsigned),
             queue(stream, {{[=] { callback(stream, CUDA_SUCCESS, data); }}, {}}))

DEFINE_TWINS(cuStreamBeginCapture_v2, _ptsz, (CUstream stream, CUstreamCaptureMode),
             (stream->last.clear(), give(&stream->capture, new CUgraph_st{{}, true})))
DEFINE_TWINS(cuStreamGetCaptureInfo_v3, _ptsz, (CUstream stream, CUstreamCaptureStatus* status, cuuint64_t*, CUgraph* graph,
                                                const CUgraphNode** nodes, const CUgraphEdgeData**, size_t* count),
             describeCapture(stream, status, graph, nodes, count))
DEFINE_TWINS(cuStreamUpdateCaptureDependencies_v2, _ptsz,
             (CUstream stream, CUgraphNode* nodes, const CUgraphEdgeData*, size_t count, unsigned flags),
             depend(stream, {nodes, count}, flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES))
DEFINE_TWINS(cuStreamEndCapture, _ptsz, (CUstream stream, CUgraph* graph),
             (stream->capture->isBeingCaptured = false, give(graph, stream->capture)))
DEFINE_TWINS(cuStreamIsCapturing, _ptsz, (CUstream stream, CUstreamCaptureStatus* status),
             give(status, captureOf(stream) != nullptr ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE))
DEFINE(cuGraphCreate, (CUgraph* graph, unsigned), give(graph, new CUgraph_st))
DEFINE(cuGraphInstantiateWithFlags, (CUgraphExec* executable, CUgraph graph, unsigned long long),
       give(executable, new CUgraphExec_st{graph->flattened()}))
DEFINE_TWINS(cuGraphLaunch, _ptsz, (CUgraphExec executable, CUstream stream), queue(stream, *executable))
DEFINE(cuGraphAddHostNode, (CUgraphNode* node, CUgraph graph, const CUgraphNode*, size_t, const CUDA_HOST_NODE_PARAMS* host),
       addNode(node, graph, {{[host = *host] { host.fn(host.userData); }}, {}}))
DEFINE(cuGraphAddKernelNode_v2,
       (CUgraphNode* node, CUgraph graph, const CUgraphNode*, size_t, const CUDA_KERNEL_NODE_PARAMS* kernel),
       addKernelNode(node, graph, *kernel))
DEFINE(cuGraphExecKernelNodeSetParams_v2, (CUgraphExec executable, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* kernel),
       changeKernelNode(executable, node, *kernel))
DEFINE(cuGraphKernelNodeGetParams_v2, (CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* kernel),
       give(kernel, CUDA_KERNEL_NODE_PARAMS{node->kernel.function, node->kernel.blocks, 1, 1, node->kernel.threads, 1, 1, 0,
                                            node->arguments.data(), nullptr, nullptr, nullptr}))
DEFINE(cuGraphExecUpdate_v2, (CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo*),
       give(executable, CUgraphExec_st{graph->flattened()}))
DEFINE_NODE(cuGraphAddMemsetNode, size_t, const CUDA_MEMSET_NODE_PARAMS*, CUcontext)
DEFINE_NODE(cuGraphAddMemcpyNode, size_t, const CUDA_MEMCPY3D*, CUcontext)
DEFINE(cuGraphAddChildGraphNode, (CUgraphNode* node, CUgraph graph, const CUgraphNode*, size_t, CUgraph child),
       addChildNode(node, graph, child))
DEFINE(cuGraphChildGraphNodeGetGraph, (CUgraphNode node, CUgraph* child), give(child, node->child))
// clang-format on
