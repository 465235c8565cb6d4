// The store of a rectangular transpose uses the wrong pitch, so that rows overlap.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O3
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void transpose(const int* in, int* out) {
  const unsigned pitch = kFixed ? gridDim.x : blockDim.x;
  out[threadIdx.x * pitch + blockIdx.x] = in[globalId()];  // RACE
}

int main() {
  int* out = filled(256, 0);
  VARIANT_OF(transpose)<<<32, 8>>>(counting(256), out);
  return finishWith(element(out, 1), 8);
}
