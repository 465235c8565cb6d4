// A Hillis-Steele scan reads and writes one buffer with no barrier between.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void scan(const int* in, int* out) {
  __shared__ int run[128];
  const int t = localId();
  run[t] = in[t];
  __syncthreads();
  for (int step = 1; step < 128; step *= 2) {
    const int before = t >= step ? run[t - step] : 0;  // RACE
    if (kFixed) __syncthreads();
    run[t] += before;  // RACE
    __syncthreads();
  }
  out[t] = run[t];
}

int main() {
  int* out = filled(128, 0);
  VARIANT_OF(scan)<<<1, 128>>>(counting(128), out);
  return finishWith(element(out, 127), 127LL * 64);
}
