// A worklist's tail is advanced without an atomic.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void expand(Graph graph, int* tail, int* work) {
  const int slot = kFixed ? atomicAdd(tail, 1) : (*tail)++;  // RACE
  work[slot] = graph.neighbour(globalId(), 0);               // RACE
}

int main() {
  const Graph graph = ring(96);
  int* tail = filled(1, 0);
  VARIANT_OF(expand)<<<3, 32>>>(graph, tail, filled(96, 0));
  return finishWith(element(tail, 0), 96);
}
