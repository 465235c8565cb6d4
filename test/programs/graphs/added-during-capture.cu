// A library adds a node of its own to a capture, as NCCL does. The stream must then be made to depend on it.
// EXPECT: host-race
#include "graphs/graph.h"

int main() {
  int* data = deviceInts();
  int* out = deviceInts();
  cudaStream_t stream = newStream();
  beginCapture(stream);
  fill<<<1, kCount, 0, stream>>>(data, 1);
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;
  const cudaGraphNode_t* last = nullptr;
  size_t count = 0;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, nullptr, &count));
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddKernelNode(&node, graph, last, count, Filling(data).node()));  // RACE
  if (fixed()) check(cudaStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies));
  twice<<<1, kCount, 0, stream>>>(out, data);  // RACE
  check(cudaGraphLaunch(instantiate(endCapture(stream)), stream));
  return finish();
}
