// Every thread writes its block's result, for want of a guard.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void pick(Graph graph, int* chosen) {
  if (kFixed && localId() != 0) return;
  chosen[blockIdx.x] = graph.neighbour(globalId(), 0);  // RACE
}

int main() {
  const Graph graph = ring(128);
  int* chosen = filled(2, 0);
  VARIANT_OF(pick)<<<2, 64>>>(graph, chosen);
  return finishWith(element(chosen, 1), 65);
}
