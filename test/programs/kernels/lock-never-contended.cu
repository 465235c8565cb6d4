// Blocks come to a lock with no fences milliseconds apart, so none ever waits for it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void sum(int* total, int* mutex) {
  idle(3 * blockId());
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  if (kFixed) __threadfence();
  *total += blockId() + 1;  // RACE
  if (kFixed) __threadfence();
  atomicExch(mutex, 0);
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(sum)<<<3, 1>>>(total, filled(1, 0));
  return finishWith(element(total, 0), 6);
}
