// A value passes along a warp, from each lane to the next, by barriers of two lanes.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

__global__ void relay(int* out) {
  __shared__ int cells[32];
  cells[localId()] = localId();
  for (int lane = 0; lane < 31; ++lane) {
    if (localId() == lane || localId() == lane + 1) __syncwarp(3U << lane);
  }
  if (localId() == 31) *out = cells[0] + cells[15] + cells[30];
}

int main() {
  int* out = filled(1, 0);
  relay<<<1, 32>>>(out);
  return finishWith(element(out, 0), 45);
}
