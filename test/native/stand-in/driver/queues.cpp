// Streams, events and graphs. Host functions run as late as they may: when the host next waits for anything.
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "driver.h"

using Functions = std::vector<std::function<void()>>;

/// A graph is its host functions.
struct CUgraph_st {
  Functions functions;
  bool isBeingCaptured = false;
};
struct CUgraphExec_st {
  Functions functions;
};
struct CUgraphNode_st {};
struct CUstream_st {
  unsigned flags = 0;
  CUcontext context = nullptr;
  CUgraph capture = nullptr;
};
struct CUevent_st {
  CUgraph capture = nullptr;
};

/// Lets a program act between the end of a stream and the return of cuStreamDestroy.
void (*standInAfterDestroy)() = nullptr;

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

CUresult queue(CUstream stream, const Functions& functions) {
  const std::scoped_lock hold(lock);
  Functions& target = captureOf(stream) != nullptr ? stream->capture->functions : queued;
  target.insert(target.end(), functions.begin(), functions.end());
  return CUDA_SUCCESS;
}

/// While host functions are queued, every other query fails.
CUresult query() {
  static bool failed = false;
  const std::scoped_lock hold(lock);
  failed = !failed && !queued.empty();
  return failed ? CUDA_ERROR_NOT_READY : drain();
}

CUresult follow(CUstream stream, CUevent event) {
  if (event->capture != nullptr && event->capture->isBeingCaptured) stream->capture = event->capture;
  return CUDA_SUCCESS;
}

CUresult addHostNode(CUgraphNode* node, CUgraph graph, CUDA_HOST_NODE_PARAMS host) {
  graph->functions.emplace_back([host] { host.fn(host.userData); });
  return give(node, new CUgraphNode_st);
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
DEFINE(cuStreamDestroy_v2, (CUstream stream), destroyStream(stream))
DEFINE_TWINS(cuStreamGetFlags, _ptsz, (CUstream stream, unsigned* flags), give(flags, isDefault(stream) ? 0 : stream->flags))
DEFINE_TWINS(cuStreamGetCtx, _ptsz, (CUstream stream, CUcontext* context),
             give(context, isDefault(stream) ? currentContext() : stream->context))
DEFINE(cuEventCreate, (CUevent* event, unsigned), give(event, new CUevent_st))
DEFINE_TWINS(cuEventRecord, _ptsz, (CUevent event, CUstream stream), give(&event->capture, captureOf(stream)))
DEFINE_TWINS(cuEventRecordWithFlags, _ptsz, (CUevent event, CUstream stream, unsigned flags),
             give(&event->capture, flags == 0 ? captureOf(stream) : nullptr))
DEFINE_TWINS(cuStreamWaitEvent, _ptsz, (CUstream stream, CUevent event, unsigned), follow(stream, event))

DEFINE(cuEventSynchronize, (CUevent), drain())
DEFINE_TWINS(cuStreamSynchronize, _ptsz, (CUstream), drain())
DEFINE(cuEventQuery, (CUevent), query())
DEFINE(cuEventElapsedTime_v2, (float*, CUevent, CUevent), query())
DEFINE_TWINS(cuStreamQuery, _ptsz, (CUstream), query())

DEFINE_TWINS(cuLaunchHostFunc, _ptsz, (CUstream stream, CUhostFn function, void* data),
             queue(stream, {[=] { function(data); }}))
DEFINE_TWINS(cuStreamAddCallback, _ptsz, (CUstream stream, CUstreamCallback callback, void* data, unsigned),
             queue(stream, {[=] { callback(stream, CUDA_SUCCESS, data); }}))

DEFINE_TWINS(cuStreamBeginCapture_v2, _ptsz, (CUstream stream, CUstreamCaptureMode),
             give(&stream->capture, new CUgraph_st{{}, true}))
DEFINE_TWINS(cuStreamEndCapture, _ptsz, (CUstream stream, CUgraph* graph),
             (stream->capture->isBeingCaptured = false, give(graph, stream->capture)))
DEFINE_TWINS(cuStreamIsCapturing, _ptsz, (CUstream stream, CUstreamCaptureStatus* status),
             give(status, captureOf(stream) != nullptr ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE))
DEFINE(cuGraphCreate, (CUgraph* graph, unsigned), give(graph, new CUgraph_st))
DEFINE(cuGraphInstantiateWithFlags, (CUgraphExec* executable, CUgraph graph, unsigned long long),
       give(executable, new CUgraphExec_st{graph->functions}))
DEFINE_TWINS(cuGraphLaunch, _ptsz, (CUgraphExec executable, CUstream stream), queue(stream, executable->functions))
DEFINE(cuGraphAddHostNode, (CUgraphNode* node, CUgraph graph, const CUgraphNode*, size_t, const CUDA_HOST_NODE_PARAMS* host),
       addHostNode(node, graph, *host))
DEFINE_NODE(cuGraphAddKernelNode_v2, size_t, const CUDA_KERNEL_NODE_PARAMS*)
DEFINE_NODE(cuGraphAddMemsetNode, size_t, const CUDA_MEMSET_NODE_PARAMS*, CUcontext)
DEFINE_NODE(cuGraphAddMemcpyNode, size_t, const CUDA_MEMCPY3D*, CUcontext)
DEFINE_NODE(cuGraphAddChildGraphNode, size_t, CUgraph)
// clang-format on
