// A spin lock fences before it is released, but not after it is taken.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void sum(int* total, int* mutex) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  if (kFixed) __threadfence();
  *total += blockId();  // RACE
  unlock(mutex);
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(sum)<<<8, 1>>>(total, filled(1, 0));
  return finishWith(element(total, 0), 28);
}
