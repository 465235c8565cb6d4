// After a barrier of the whole warp, its halves exchange values but synchronize apart.
// EXPECT: intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void swapHalves(const int* in, int* out) {
  __shared__ int cells[32];
  cells[localId()] = 0;
  __syncwarp();
  cells[localId()] = in[localId()];  // RACE
  __syncwarp(kFixed ? kAllLanes : localId() < 16 ? 0x0000ffff : 0xffff0000);
  out[localId()] = cells[localId() ^ 16];  // RACE
}

int main() {
  int* out = filled(32, 0);
  VARIANT_OF(swapHalves)<<<1, 32>>>(counting(32), out);
  return finishWith(element(out, 1), 17);
}
