// A block reads its partner's shared memory after a barrier of its own block alone.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "cluster.h"

template <bool kFixed>
__global__ void swap(const int* in, int* out) {
  __shared__ int cells[64];
  clusterSync();
  cells[localId()] = in[globalId()];  // RACE
  kFixed ? clusterSync() : __syncthreads();
  out[globalId()] = inBlock(cells, partner())[localId()];  // RACE
  clusterSync();
}

int main() {
  int* out = filled(256, 0);
  launchWith(clustersOf(2), VARIANT_OF(swap), 4, 64, counting(256), out);
  return finishWith(element(out, 128), 192);
}
