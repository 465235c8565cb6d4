// A transpose through shared memory lacks its barrier.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void transpose(const int* in, int* out) {
  __shared__ int tile[16][17];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 16 + threadIdx.x];  // RACE
  if (kFixed) __syncthreads();
  out[threadIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];  // RACE
}

int main() {
  int* out = filled(256, 0);
  VARIANT_OF(transpose)<<<1, dim3(16, 16)>>>(counting(256), out);
  return finishWith(element(out, 1), 16);
}
