// A block's private histogram is counted without atomics.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void histogram(const int* in, int* bins) {
  __shared__ int local[16];
  const int t = localId();
  if (t < 16) local[t] = 0;
  __syncthreads();
  if (kFixed)
    atomicAdd(&local[in[globalId()] % 16], 1);
  else
    ++local[in[globalId()] % 16];  // RACE
  __syncthreads();
  if (t < 16) atomicAdd(&bins[t], local[t]);
}

int main() {
  int* out = filled(16, 0);
  VARIANT_OF(histogram)<<<2, 128>>>(counting(256), out);
  return finishWith(element(out, 3), 16);
}
