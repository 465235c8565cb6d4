// Vertices pull their neighbours' labels from the array that they write.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O3
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void propagate(Graph graph, int* labels, int* next) {
  const int v = globalId();
  int largest = 0;
  for (int e = 0; e < Graph::kDegree; ++e) largest = max(largest, labels[graph.neighbour(v, e)]);  // RACE
  (kFixed ? next : labels)[v] = largest;                                                           // RACE
}

int main() {
  const Graph graph = ring(128);
  int* next = filled(128, 0);
  VARIANT_OF(propagate)<<<2, 64>>>(graph, counting(128), next);
  return finishWith(element(next, 3), 67);
}
