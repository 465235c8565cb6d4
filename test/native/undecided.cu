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

/// A kernel that CuSan does not follow may have set the flag once `earlier` was done.
static void waitOnHostForUnseenFlag(int* data) {
  cudaStream_t earlier = newStream();
  cudaStream_t waiter = newStream();
  check(cudaMemsetAsync(data, 1, kBytes, earlier));
  check(cuStreamWaitValue32(waiter, addressOf(deviceInts()), 1, CU_STREAM_WAIT_VALUE_EQ));
  check(cudaStreamSynchronize(waiter));
}

static void setAfterUnseenFlag() {
  int* data = deviceInts();
  waitOnHostForUnseenFlag(data);
  check(cudaMemsetAsync(data, 2, kBytes, newStream()));
}

static void readAfterUnseenFlag() {
  int* data = pinnedInts();
  waitOnHostForUnseenFlag(data);
  use(data[0]);
}

/// The other process may have waited for `ours` before it recorded `theirs`.
static void passThroughOtherProcess() {
  int* data = deviceInts();
  cudaStream_t first = newStream();
  cudaStream_t second = newStream();
  CUevent ours = newEvent();
  CUevent theirs = nullptr;
  CUipcEventHandle handle{};
  check(cuIpcGetEventHandle(&handle, ours));
  check(cuIpcOpenEventHandle(&theirs, handle));
  check(cudaMemsetAsync(data, 1, kBytes, first));
  check(cudaEventRecord(ours, first));
  check(cudaStreamWaitEvent(second, theirs));
  check(cudaMemsetAsync(data, 2, kBytes, second));
}

/// The host sends the input anew each time, and no look shows what the last one led to.
static void reuseOnNewInput() {
  int* in = deviceInts();
  int* out = deviceInts();
  cudaStream_t stream = newStream();
  for (int round = 0; round < 10; ++round) {
    check(cudaStreamSynchronize(stream));
    check(cudaMemsetAsync(in, round, kBytes, stream));
    twice<<<1, kCount, 0, stream>>>(out, in);
  }
  check(cudaMemsetAsync(out, 0, kBytes, newStream()));
}

/// What the kernel touches is lost, so it may be anything.
static void overflowTable() {
  setenv("STAND_IN_OVERFLOW", "1", 1);
  fill<<<1, kCount, 0, newStream()>>>(deviceInts(), 1);
  check(cudaMemsetAsync(deviceInts(), 0, kBytes, newStream()));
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
  if (step == "passed") setAfterUnseenFlag();
  if (step == "passed-read") readAfterUnseenFlag();
  if (step == "process") passThroughOtherProcess();
  if (step == "input") reuseOnNewInput();
  if (step == "overflow") overflowTable();
  if (step == "branches") launchChangedGraph(deviceInts(), 2);
  if (step == "read") readDuringChangedGraph();
  if (step == "newer") copyByNewerCall();
  return finish();
}
