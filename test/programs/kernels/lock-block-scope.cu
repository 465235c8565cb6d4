// A lock made of block-scoped atomics is enough for a total of each block's own, and not for one that blocks share.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void sum(int* totals, int* mutexes) {
  if (laneId() != 0) return;
  const int slot = kFixed ? blockId() : 0;
  while (atomicCAS_block(&mutexes[slot], 0, 1) != 0) {  // RACE
  }
  __threadfence();
  totals[slot] += warpId();  // RACE
  __threadfence();
  atomicExch_block(&mutexes[slot], 0);  // RACE
}

int main() {
  int* totals = filled(4, 0);
  VARIANT_OF(sum)<<<4, 128>>>(totals, filled(4, 0));
  return finishWith(element(totals, 3), 6);
}
