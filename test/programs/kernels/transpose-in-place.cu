// An in-place transpose swaps each pair twice, for want of a guard.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void transpose(short* matrix) {
  const unsigned x = threadIdx.x;
  const unsigned y = blockIdx.x;
  if (kFixed && x >= y) return;
  const short kept = matrix[y * 16 + x];    // RACE
  matrix[y * 16 + x] = matrix[x * 16 + y];  // RACE
  matrix[x * 16 + y] = kept;                // RACE
}

int main() {
  auto* matrix = counting<short>(256);
  VARIANT_OF(transpose)<<<16, 16>>>(matrix);
  return finishWith(element(matrix, 1), 16);
}
