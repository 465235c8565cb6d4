// Two clusters share a total through atomics whose scope is the cluster.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "cluster.h"

template <bool kFixed>
__global__ void sum(int* totals) {
  int* total = &totals[kFixed ? blockId() / 2 : 0];
  asm volatile("red.relaxed.cluster.global.add.s32 [%0], %1;" ::"l"(total), "r"(blockId()) : "memory");  // RACE
}

int main() {
  int* totals = filled(2, 0);
  launchWith(clustersOf(2), VARIANT_OF(sum), 4, 1, totals);
  return finishWith(element(totals, 1), 5);
}
