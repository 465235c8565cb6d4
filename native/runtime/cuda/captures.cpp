// Capturing streams into graphs.
#include "runtime/cuda/captures.h"

#include "runtime/common/driver.h"
#include "runtime/cuda/edges.h"
#include "runtime/cuda/hook.h"

namespace cusan {
namespace {

Lane laneOf(Context& cusan, CUstream stream) { return cusan->streams().find(cusan.stream(stream)).lane; }

void begin(Context& cusan, CUstream stream, CUgraph graph = nullptr, std::span<const Handle> after = {},
           Edges edges = {}) {
  cusan->graphs().beginCapture(laneOf(cusan, stream), graph, after, edges);
  Streams::lastCaptured() = cusan.stream(stream);
}

void redirect(Context& cusan, CUstream stream, std::span<const Handle> dependencies, unsigned flags, Edges edges = {}) {
  cusan->graphs().redirectCapture(laneOf(cusan, stream), dependencies, flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES,
                                  edges);
}

/// A capture that has gone wrong ends too. A call from the wrong thread or stream leaves it open.
void end(Context& cusan, CUstream stream, const CUgraph* graph) {
  const bool made = cusan.forward() && graph != nullptr;
  const CUresult result = cusan.result();
  if (result == CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD || result == CUDA_ERROR_STREAM_CAPTURE_UNMATCHED) return;
  cusan->graphs().endCapture(laneOf(cusan, stream), made ? *graph : nullptr);
}

}  // namespace

void nameWhatWasCaptured(Call& call) {
  const auto stream = std::exchange(Streams::lastCaptured(), {});
  if (!stream) return;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  uint64_t id = 0;
  Handle graph = nullptr;
  const Handle* nodes = nullptr;
  const void* edges = nullptr;
  size_t count = 0;
  call.unlock();
  // The older form fails where an edge has data.
  void* newer = CUSAN_DRIVER(cuStreamGetCaptureInfo_v3);
  const Result result = newer != nullptr ? callDriver(newer, *stream, &status, &id, &graph, &nodes, &edges, &count)
                                         : callDriver(CUSAN_DRIVER(cuStreamGetCaptureInfo_v2), *stream, &status, &id,
                                                      &graph, &nodes, &count);
  if (result != CUDA_SUCCESS || status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return;
  Detector& detector = call.detector();
  detector.graphs().nameCaptured(detector.streams().find(*stream).lane, graph, {nodes, count});
}

// clang-format off
CUSAN_AFTER(PTSZ, cuStreamBeginCapture, (CUstream stream), begin(cusan, stream))
CUSAN_AFTER(PTSZ, cuStreamBeginCapture_v2, (CUstream stream), begin(cusan, stream))
CUSAN_AFTER(PTSZ, cuStreamBeginCaptureToGraph,
            (CUstream stream, CUgraph graph, const Handle* after, const EdgeData* edges, size_t count),
            begin(cusan, stream, graph, {after, count}, edgesOf(edges, count)))
CUSAN_AFTER(PTSZ, cuStreamUpdateCaptureDependencies, (CUstream stream, const Handle* nodes, size_t count, unsigned flags),
            redirect(cusan, stream, {nodes, count}, flags))
CUSAN_AFTER(PTSZ, cuStreamUpdateCaptureDependencies_v2,
            (CUstream stream, const Handle* nodes, const EdgeData* edges, size_t count, unsigned flags),
            redirect(cusan, stream, {nodes, count}, flags, edgesOf(edges, count)))
CUSAN_AROUND(PTSZ, cuStreamEndCapture, (CUstream stream, CUgraph* graph), end(cusan, stream, graph))
// clang-format on

}  // namespace cusan
