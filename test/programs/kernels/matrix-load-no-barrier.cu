// A warp loads another warp's rows with ldmatrix, with no barrier of the block before it.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "matrices.h"

template <bool kFixed>
__global__ void exchange(const int* in, int* out) {
  __shared__ __align__(16) int matrices[2][8][4];
  matrices[warpId()][laneId() / 4][laneId() % 4] = in[localId()];  // RACE
  kFixed ? __syncthreads() : __syncwarp();
  out[localId()] = loadMatrix(matrices[1 - warpId()][laneId() % 8]);  // RACE
}

int main() {
  int* out = filled(64, 0);
  VARIANT_OF(exchange)<<<1, 64>>>(counting(64), out);
  return finishWith(element(out, 5), 37);
}
