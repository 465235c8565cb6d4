// After 300 launches with one warp, a kernel that synchronizes only its warp is launched with two.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

template <bool kFixed>
__global__ void mirror(int* cells) {
  __shared__ int tile[64];
  tile[localId()] = cells[localId()];  // RACE
  kFixed ? __syncthreads() : __syncwarp();
  cells[localId()] = tile[blockDim.x - 1 - localId()];  // RACE
}

int main() {
  int* cells = counting(64);
  for (int launch = 0; launch < 300; ++launch) VARIANT_OF(mirror)<<<1, 32>>>(cells);
  VARIANT_OF(mirror)<<<1, 64>>>(cells);
  return finishWith(element(cells, 0), 63);
}
