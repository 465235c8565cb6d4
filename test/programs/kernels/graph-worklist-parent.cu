// Breadth-first search claims a vertex by a test and a store.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void visit(Graph graph, int* parent, int* tail, int* work) {
  const int v = globalId();
  for (int e = 0; e < Graph::kDegree; ++e) {
    const int w = graph.neighbour(v, e);
    if (kFixed ? atomicCAS(&parent[w], -1, v) != -1 : parent[w] != -1) continue;  // RACE
    if (!kFixed) parent[w] = v;                                                   // RACE
    work[atomicAdd(tail, 1)] = w;
  }
}

int main() {
  const Graph graph = ring(64);
  int* tail = filled(1, 0);
  VARIANT_OF(visit)<<<2, 32>>>(graph, filled(64, -1), tail, filled(192, 0));
  return finishWith(element(tail, 0), 64);
}
