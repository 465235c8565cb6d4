// Code for sm_75, which has no 16-byte atomics. A newer GPU compiles it from its PTX.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2 --no-offload-arch=all --offload-arch=sm_75 --cuda-include-ptx=all
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void __launch_bounds__(1024) mirror(const int* in, int* out) {
  __shared__ int cells[64];
  cells[localId()] = in[localId()];
  __syncwarp();
  const int value = cells[localId() ^ 31];  // RACE
  if (kFixed) __syncwarp();
  cells[localId()] = value;  // RACE
  __syncthreads();
  out[globalId()] = cells[63 - localId()];
}

int main() {
  int* out = filled(256, 0);
  VARIANT_OF(mirror)<<<4, 64>>>(counting(64), out);
  return finishWith(element(out, 0), 32);
}
