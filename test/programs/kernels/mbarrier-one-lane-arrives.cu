// One lane arrives at an mbarrier for its warp, without waiting for the other lanes' writes.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void handOver(const int* in, int* out) {
  __shared__ int row[32];
  __shared__ Barrier full;
  if (localId() == 0) full.init(1);
  __syncthreads();
  if (warpId() == 0) {
    // Lanes part here, so they are not in step when the first one arrives.
    for (int i = 0; i < in[laneId()]; ++i) __nanosleep(20);
    row[laneId()] = in[laneId()];  // RACE
    if (kFixed) __syncwarp();
    if (laneId() == 0) full.arrive();
  } else {
    full.wait(0);
    out[laneId()] = row[31 - laneId()];  // RACE
  }
}

int main() {
  int* out = filled(32, 0);
  VARIANT_OF(handOver)<<<1, 64>>>(counting(32), out);
  return finishWith(element(out, 0), 31);
}
