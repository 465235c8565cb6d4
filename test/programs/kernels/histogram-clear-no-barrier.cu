// Counting starts before the private histogram is cleared.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void histogram(const int* in, int* bins) {
  __shared__ int local[16];
  const int t = localId();
  if (t < 16) local[t] = 0;  // RACE
  if (kFixed) __syncthreads();
  atomicAdd(&local[in[t] % 16], 1);  // RACE
  __syncthreads();
  if (t < 16) bins[t] = local[t];
}

int main() {
  int* out = filled(16, 0);
  VARIANT_OF(histogram)<<<1, 128>>>(counting(128), out);
  return finishWith(element(out, 3), 8);
}
