// The warps of a block take a lock in shared memory, with no fences.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void sum(int* totals) {
  __shared__ int mutex;
  __shared__ int total;
  if (localId() == 0) mutex = total = 0;
  __syncthreads();
  if (laneId() == 0) {
    while (atomicCAS(&mutex, 0, 1) != 0) {
    }
    if (kFixed) __threadfence_block();
    total += warpId() + 1;  // RACE
    if (kFixed) __threadfence_block();
    atomicExch(&mutex, 0);
  }
  __syncthreads();
  if (localId() == 0) totals[blockId()] = total;
}

int main() {
  int* totals = filled(4, 0);
  VARIANT_OF(sum)<<<4, 256>>>(totals);
  return finishWith(element(totals, 3), 36);
}
