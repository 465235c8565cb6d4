// Does what its argument names. CuSan can call none of it a race, and none of it clean.
#include <dlfcn.h>

#include <string_view>

#include "driver/driver.h"
#include "graphs/graph.h"

/// The second round's wait is queued before the write that ends it.
static void waitForFlagThatWasReset() {
  int* data = deviceInts();
  int* flag = deviceInts();
  cudaStream_t producer = newStream();
  cudaStream_t consumer = newStream();
  check(cuStreamWriteValue32(producer, addressOf(flag), 1, 0));
  check(cudaMemsetAsync(flag, 0, kBytes, producer));
  check(cudaDeviceSynchronize());
  check(cuStreamWaitValue32(consumer, addressOf(flag), 1, CU_STREAM_WAIT_VALUE_EQ));
  check(cudaMemsetAsync(data, 2, kBytes, consumer));
  check(cudaMemsetAsync(data, 1, kBytes, producer));
  check(cuStreamWriteValue32(producer, addressOf(flag), 1, 0));
}

/// Nothing orders the nodes that are left.
static void launchChangedGraph(int* data, int nodesLeft) {
  cudaGraph_t graph = newGraph();
  cudaGraphNode_t node = nullptr;
  for (int i = 0; i <= nodesLeft; ++i) check(cudaGraphAddKernelNode(&node, graph, nullptr, 0, Filling(data).node()));
  check(cudaGraphDestroyNode(node));
  check(cudaGraphLaunch(instantiate(graph), nullptr));
}

static void readDuringChangedGraph() {
  int* data = pinnedInts();
  launchChangedGraph(data, 1);
  use(data[0]);
}

static void copyByNewerCall() {
  deviceInts();
  void* copy = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemcpyWithAttributesAsync");
  check(reinterpret_cast<CUresult (*)()>(copy)());
}

int main(int, char** argv) {
  const std::string_view step = argv[1];
  if (step == "reset") waitForFlagThatWasReset();
  if (step == "branches") launchChangedGraph(deviceInts(), 2);
  if (step == "read") readDuringChangedGraph();
  if (step == "newer") copyByNewerCall();
  return finish();
}
