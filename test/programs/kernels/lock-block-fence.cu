// Blocks share a lock whose release is fenced for the block alone.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void sum(int* total, int* mutex) {
  if (laneId() != 0) return;
  lock(mutex);
  *total += globalId() / 32;  // RACE
  kFixed ? __threadfence() : __threadfence_block();
  atomicExch(mutex, 0);
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(sum)<<<4, 128>>>(total, filled(1, 0));
  return finishWith(element(total, 0), 15LL * 8);
}
