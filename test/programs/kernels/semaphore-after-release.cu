// A total that libcu++'s semaphore guards is read again after the release.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cuda/semaphore>

#include "sync.h"

__device__ cuda::binary_semaphore<cuda::thread_scope_device> guard(1);

template <bool kFixed>
__global__ void sum(int* total, int* running) {
  guard.acquire();
  *total += blockId() + 1;  // RACE
  if (!kFixed) guard.release();
  running[blockId()] = *total;  // RACE
  if (kFixed) guard.release();
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(sum)<<<8, 1>>>(total, filled(8, 0));
  return finishWith(element(total, 0), 36);
}
