// A consumer waits for the wrong phase of an mbarrier, which lets it pass at once.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void handOver(const int* in, int* out) {
  __shared__ int row[32];
  __shared__ Barrier full;
  if (localId() == 0) full.init(32);
  __syncthreads();
  // Once the first phase has ended, a wait for the odd one would never return.
  if (!kFixed && warpId() == 1) full.wait(1);
  __syncthreads();
  if (warpId() == 0) {
    row[laneId()] = in[laneId()];  // RACE
    full.arrive();
  } else {
    if (kFixed) full.wait(0);
    out[laneId()] = row[31 - laneId()];  // RACE
  }
}

int main() {
  int* out = filled(32, 0);
  VARIANT_OF(handOver)<<<1, 64>>>(counting(32), out);
  return finishWith(element(out, 0), 31);
}
