// The graph in a child node can still be given nodes, and they run with it.
// EXPECT: host-race
#include "graphs/graph.h"

int main() {
  int* data = deviceInts();
  cudaGraph_t graph = newGraph();
  cudaGraph_t inner = nullptr;
  cudaGraphNode_t child = nullptr;
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddChildGraphNode(&child, graph, nullptr, 0, newGraph()));
  check(cudaGraphAddKernelNode(&node, graph, &child, fixed() ? 1 : 0, Filling(data).node()));  // RACE
  check(cudaGraphChildGraphNodeGetGraph(child, &inner));
  check(cudaGraphAddKernelNode(&node, inner, nullptr, 0, Filling(data).node()));  // RACE
  check(cudaGraphLaunch(instantiate(graph), nullptr));
  return finish();
}
