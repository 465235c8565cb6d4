// A tiled matrix product loads the next tile while the last is in use.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void square(const int* a, int* c) {
  __shared__ int left[16][16];
  __shared__ int right[16][16];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  int sum = 0;
  for (unsigned k = 0; k < 32; k += 16) {
    left[y][x] = a[(blockIdx.y * 16 + y) * 32 + k + x];   // RACE
    right[y][x] = a[(k + y) * 32 + blockIdx.x * 16 + x];  // RACE
    __syncthreads();
    for (int i = 0; i < 16; ++i) sum += left[y][i] * right[i][x];  // RACE
    if (kFixed) __syncthreads();
  }
  c[(blockIdx.y * 16 + y) * 32 + blockIdx.x * 16 + x] = sum;
}

int main() {
  int* out = filled(1024, 0);
  VARIANT_OF(square)<<<dim3(2, 2), dim3(16, 16)>>>(filled(1024, 2), out);
  return finishWith(element(out, 40), 128);
}
