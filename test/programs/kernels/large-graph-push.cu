// Half a million vertices count their incoming edges without atomics.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

constexpr int kVertices = 1 << 19;

template <bool kFixed>
__global__ void push(Graph graph, int* degrees) {
  for (int edge = 0; edge < Graph::kDegree; ++edge) {
    int* degree = &degrees[graph.neighbour(globalId(), edge)];
    kFixed ? atomicAdd(degree, 1) : ++*degree;  // RACE
  }
}

int main() {
  int* degrees = filled(kVertices, 0);
  VARIANT_OF(push)<<<kVertices / 128, 128>>>(ring(kVertices), degrees);
  return finishWith(element(degrees, 77777), Graph::kDegree);
}
