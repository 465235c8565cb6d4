// The writers of a total take its lock. A block that looks at it long after they have ended does not.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void sum(int* total, int* seen, int* mutex) {
  if (blockId() > 0) {
    lock(mutex);
    *total += blockId();  // RACE
    unlock(mutex);
    return;
  }
  idle(5);
  if (kFixed) lock(mutex);
  *seen = *total;  // RACE
  if (kFixed) unlock(mutex);
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(sum)<<<8, 1>>>(total, filled(1, 0), filled(1, 0));
  return finishWith(element(total, 0), 28);
}
