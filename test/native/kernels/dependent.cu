// Makes one kernel depend on another in the way that its argument names. runs.test.ts runs it on the stand-in.
#include <sys/wait.h>
#include <unistd.h>

#include <string_view>

#include "graphs/graph.h"
#include "launches/early_events.h"

// With no fence or wait, they compile quickly.
__global__ void produce(int* cells) { cells[threadIdx.x] = 1; }
__global__ void consume(int* cells) { cells[threadIdx.x] = 2; }

namespace {

constexpr cudaGraphEdgeData kProgrammatic{
    cudaGraphKernelNodePortProgrammatic, 0, cudaGraphDependencyTypeProgrammatic, {}};

void launch(void (*kernel)(int*), int* cells, cudaStream_t stream, cudaLaunchAttribute attribute) {
  const cudaLaunchConfig_t config = configOf(stream, &attribute);
  check(cudaLaunchKernelEx(&config, kernel, cells));
}

void produceFor(cudaStream_t waiting, cudaStream_t stream, int* cells) {
  cudaEvent_t event = untimedEvent();
  launch(produce, cells, stream, atTrigger(event));
  check(cudaStreamWaitEvent(waiting, event));
  check(cudaEventDestroy(event));
}

void join(cudaStream_t waiting, cudaStream_t stream, cudaEvent_t event = untimedEvent()) {
  check(cudaEventRecord(event, stream));
  check(cudaStreamWaitEvent(waiting, event));
}

void byEdge(int* cells, cudaGraphEdgeData edge) {
  cudaGraph_t graph = newGraph();
  void* argument = static_cast<void*>(&cells);
  const auto add = [&](void (*kernel)(int*)) {
    const cudaKernelNodeParams parameters{reinterpret_cast<void*>(kernel), 1, kCount, 0, &argument, nullptr};
    cudaGraphNode_t node = nullptr;
    check(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
    return node;
  };
  cudaGraphNode_t from = add(produce);
  cudaGraphNode_t to = add(consume);
  check(cudaGraphAddDependencies(graph, &from, &to, &edge, 1));
  check(cudaGraphLaunch(instantiate(graph), newStream()));
}

void inCapture(int* cells, bool byEvent) {
  cudaStream_t stream = newStream();
  cudaStream_t other = newStream();
  beginCapture(stream);
  if (byEvent) {
    produceFor(other, stream, cells);
    consume<<<1, kCount, 0, other>>>(cells);
    join(stream, other);
  } else {
    produce<<<1, kCount, 0, stream>>>(cells);
    cudaStreamCaptureStatus status{};
    const cudaGraphNode_t* last = nullptr;
    size_t count = 0;
    check(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, nullptr, &count));
    cudaGraphNode_t from = *last;
    check(cudaStreamUpdateCaptureDependencies(stream, &from, &kProgrammatic, 1, cudaStreamSetCaptureDependencies));
    consume<<<1, kCount, 0, stream>>>(cells);
  }
  check(cudaGraphLaunch(instantiate(endCapture(stream)), stream));
}

void inStreams(int* cells, std::string_view way) {
  cudaStream_t first = newStream();
  cudaStream_t second = newStream();
  if (way == "attribute" || way == "forked") {
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = 1;
    produce<<<1, kCount, 0, first>>>(cells);
    return launch(consume, cells, first, attribute);
  }
  if (way == "recorded-again") {
    cudaEvent_t event = untimedEvent();
    launch(produce, cells, first, atTrigger(event));
    join(second, first, event);
    return consume<<<1, kCount, 0, second>>>(cells);
  }
  if (way == "two-events") {
    cudaEvent_t event = untimedEvent();
    launch(consume, deviceInts(), newStream(), atTrigger(event));
    check(cudaStreamWaitEvent(second, event));
  }
  for (int turns = way == "in-turns" ? 3 : 1; turns > 0; --turns) {
    produceFor(second, first, cells);
    if (way == "again-before") produce<<<1, kCount, 0, first>>>(deviceInts());
    launch(consume, cells, second, way == "starts-another" ? atStart(untimedEvent()) : cudaLaunchAttribute{});
    if (way == "again-after") produce<<<1, kCount, 0, first>>>(deviceInts());
    join(first, second);
  }
}

}  // namespace

int main(int, char** arguments) {
  const std::string_view way = arguments[1];
  if (way == "forked" && fork() != 0) return wait(nullptr) < 0 ? 1 : 0;
  int* cells = deviceInts();
  if (way == "edge" || way == "full-edge") {
    byEdge(cells, way == "edge" ? kProgrammatic : cudaGraphEdgeData{});
  } else if (way == "captured-event" || way == "captured-edge") {
    inCapture(cells, way == "captured-event");
  } else {
    inStreams(cells, way);
  }
  return finish();
}
