// An edge from a kernel's launch completion port orders what came before that kernel, but not the kernel itself.
// EXPECT: host-race
#include "graphs/graph.h"

static void link(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to, unsigned char port) {
  cudaGraphEdgeData edge{};
  edge.from_port = port;
#if CUDART_VERSION >= 13000
  check(cudaGraphAddDependencies(graph, &from, &to, &edge, 1));
#else
  check(cudaGraphAddDependencies_v2(graph, &from, &to, &edge, 1));
#endif
}

int main() {
  int* before = deviceInts();
  int* data = deviceInts();
  cudaGraph_t graph = newGraph();
  cudaGraphNode_t nodes[3] = {};
  check(cudaGraphAddKernelNode(&nodes[0], graph, nullptr, 0, Filling(before).node()));
  check(cudaGraphAddKernelNode(&nodes[1], graph, nullptr, 0, Filling(data).node()));                     // RACE
  check(cudaGraphAddKernelNode(&nodes[2], graph, nullptr, 0, Filling(fixed() ? before : data).node()));  // RACE
  link(graph, nodes[1], nodes[2], cudaGraphKernelNodePortLaunchCompletion);
  link(graph, nodes[0], nodes[1], cudaGraphKernelNodePortDefault);
  check(cudaGraphLaunch(instantiate(graph), newStream()));
  return finish();
}
