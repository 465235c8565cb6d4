// One warp hands a row to another by a flag in shared memory, with no fences.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void handOver(const int* in, int* out) {
  __shared__ int row[32];
  __shared__ int ready;
  if (localId() == 0) ready = 0;
  __syncthreads();
  if (warpId() == 0) {
    row[laneId()] = in[laneId()];  // RACE
    __syncwarp();
    if (kFixed) __threadfence_block();
    if (laneId() == 0) atomicExch(&ready, 1);
    return;
  }
  poll(&ready);
  if (kFixed) __threadfence_block();
  out[laneId()] = row[31 - laneId()];  // RACE
}

int main() {
  int* out = filled(32, 0);
  VARIANT_OF(handOver)<<<1, 64>>>(counting(32), out);
  return finishWith(element(out, 0), 31);
}
