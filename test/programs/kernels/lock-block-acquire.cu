// Blocks share a lock whose taking is fenced for the block alone.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void sum(int* total, int* mutex) {
  while (atomicExch(mutex, 1) != 0) {
  }
  kFixed ? __threadfence() : __threadfence_block();
  *total += blockId();  // RACE
  unlock(mutex);
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(sum)<<<8, 1>>>(total, filled(1, 0));
  return finishWith(element(total, 0), 28);
}
