// A sum is updated under the lock, and the count beside it after the release.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void average(int* sum, int* count, int* mutex) {
  lock(mutex);
  *sum += blockId();
  if (!kFixed) unlock(mutex);
  ++*count;  // RACE
  if (kFixed) unlock(mutex);
}

int main() {
  int* count = filled(1, 0);
  VARIANT_OF(average)<<<8, 1>>>(filled(1, 0), count, filled(1, 0));
  return finishWith(element(count, 0), 8);
}
