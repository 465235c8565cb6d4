// A callee that cannot be inlined gives no bounds, but still shows that it only reads.
// EXPECT: host-race
// UNPROVED: racy
#include "program.h"

__device__ int total(const int* tree, int node) {
  return node >= 8 ? 0 : tree[node] + total(tree, 2 * node) + total(tree, (2 * node) + 1);
}

__global__ void sum(int* out, const int* tree) { *out = total(tree, 1); }

int main() {
  int* tree = pinnedInts();
  sum<<<1, 1>>>(deviceInts(), tree);  // RACE
  use(tree[1]);
  if (fixed()) check(cudaDeviceSynchronize());
  tree[1] = 0;  // RACE
  return finish();
}
