// The fence that belongs before a lock's release stands after it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void sum(int* total, int* mutex) {
  lock(mutex);
  *total += blockId();  // RACE
  if (kFixed) __threadfence();
  atomicExch(mutex, 0);
  if (!kFixed) __threadfence();
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(sum)<<<8, 1>>>(total, filled(1, 0));
  return finishWith(element(total, 0), 28);
}
