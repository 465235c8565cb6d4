// Blocks add to a total atomically, and the last one reads it plainly with no fence of its own.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void average(int* total, int* finished, int* mean) {
  atomicAdd(total, 2 * blockId());  // RACE
  __threadfence();
  if (atomicAdd(finished, 1) != 7) return;
  if (kFixed) __threadfence();
  *mean = *total / 8;  // RACE
}

int main() {
  int* mean = filled(1, 0);
  VARIANT_OF(average)<<<8, 1>>>(filled(1, 0), filled(1, 0), mean);
  return finishWith(element(mean, 0), 7);
}
