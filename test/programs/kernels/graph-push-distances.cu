// Vertices push shorter distances to their neighbours without atomicMin.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void relax(Graph graph, const int* distance, int* next) {
  const int v = globalId();
  for (int e = 0; e < Graph::kDegree; ++e) {
    int* theirs = &next[graph.neighbour(v, e)];
    if (kFixed)
      atomicMin(theirs, distance[v] + 1);
    else if (distance[v] + 1 < *theirs)  // RACE
      *theirs = distance[v] + 1;         // RACE
  }
}

int main() {
  const Graph graph = ring(64);
  int* next = filled(64, 1000);
  VARIANT_OF(relax)<<<2, 32>>>(graph, counting(64), next);
  return finishWith(element(next, 10), 9);
}
