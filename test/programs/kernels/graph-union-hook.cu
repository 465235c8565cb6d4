// Union-find hooks one root under another without compare-and-swap.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__device__ int rootOf(int* parent, int v) {
  for (;;) {
    const int above = kFixed ? atomicAdd(&parent[v], 0) : parent[v];  // RACE
    if (above == v) return v;
    v = above;
  }
}

template <bool kFixed>
__global__ void join(Graph graph, int* parent) {
  for (;;) {
    const int a = rootOf<kFixed>(parent, globalId());
    const int b = rootOf<kFixed>(parent, graph.neighbour(globalId(), 0));
    if (a == b) return;
    if (!kFixed) parent[max(a, b)] = min(a, b);  // RACE
    if (!kFixed || atomicCAS(&parent[max(a, b)], max(a, b), min(a, b)) == max(a, b)) return;
  }
}

int main() {
  const Graph graph = ring(64);
  int* parent = counting(64);
  VARIANT_OF(join)<<<2, 32>>>(graph, parent);
  return finishWith(element(parent, 1), 0);
}
