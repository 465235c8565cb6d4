// A double-buffered scan in dynamic shared memory swaps buffers with no barrier.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void scan(const int* in, int* out) {
  extern __shared__ int buffers[];
  const int t = localId();
  int from = 0;
  buffers[t] = in[t];
  __syncthreads();
  for (int step = 1; step < 128; step *= 2, from = 128 - from) {
    buffers[128 - from + t] = buffers[from + t] + (t >= step ? buffers[from + t - step] : 0);  // RACE
    if (kFixed) __syncthreads();
  }
  out[t] = buffers[from + t];
}

int main() {
  int* out = filled(128, 0);
  VARIANT_OF(scan)<<<1, 128, 256 * sizeof(int)>>>(counting(128), out);
  return finishWith(element(out, 127), 127LL * 64);
}
