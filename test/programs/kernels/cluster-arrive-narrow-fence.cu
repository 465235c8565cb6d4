// Before a relaxed arrival at the cluster's barrier, a fence for the block releases nothing to the other block.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "cluster.h"

template <bool kFixed>
__global__ void swapRows(int* rows, int* out) {
  rows[globalId()] = globalId();  // RACE
  kFixed ? __threadfence() : __threadfence_block();
  asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
  clusterWait();
  out[globalId()] = rows[globalId() ^ 64];  // RACE
}

int main() {
  int* out = filled(128, 0);
  launchWith(clustersOf(2), VARIANT_OF(swapRows), 2, 64, filled(128, 0), out);
  return finishWith(element(out, 0), 64);
}
