// A thread for each edge adds to its vertex's rank without an atomic.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void gather(Graph graph, const int* rank, int* next) {
  const int v = static_cast<int>(blockIdx.x);
  const int share = rank[graph.neighbour(v, localId())];
  if (kFixed)
    atomicAdd(&next[v], share);
  else
    next[v] += share;  // RACE
}

int main() {
  const Graph graph = ring(16);
  int* next = filled(16, 0);
  VARIANT_OF(gather)<<<16, Graph::kDegree>>>(graph, counting(16), next);
  return finishWith(element(next, 0), 11);
}
