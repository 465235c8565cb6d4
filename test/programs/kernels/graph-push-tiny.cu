// Six vertices count their incoming edges without atomics.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void countEdges(Graph graph, int* incoming) {
  const int v = globalId();
  if (v >= graph.size) return;
  for (int e = 0; e < Graph::kDegree; ++e) {
    if (kFixed)
      atomicAdd(&incoming[graph.neighbour(v, e)], 1);
    else
      ++incoming[graph.neighbour(v, e)];  // RACE
  }
}

int main() {
  const Graph graph = ring(6);
  int* incoming = filled(6, 0);
  VARIANT_OF(countEdges)<<<3, 2>>>(graph, incoming);
  return finishWith(element(incoming, 4), 3);
}
