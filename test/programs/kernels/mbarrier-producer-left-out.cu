// Two warps fill a tile, and its mbarrier counts only the first.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void handOver(const int* in, int* out) {
  __shared__ int tile[64];
  __shared__ Barrier full;
  if (localId() == 0) full.init(kFixed ? 64 : 32);
  __syncthreads();
  if (warpId() < 2) {
    tile[localId()] = in[localId()];  // RACE
    if (kFixed || warpId() == 0) full.arrive();
  } else {
    full.wait(0);
    out[laneId()] = tile[laneId()] + tile[32 + laneId()];  // RACE
  }
}

int main() {
  int* out = filled(32, 0);
  VARIANT_OF(handOver)<<<1, 96>>>(counting(64), out);
  return finishWith(element(out, 1), 34);
}
