// A tree reduction lacks the barrier between its levels.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void sum(const int* in, int* total) {
  __shared__ int part[256];
  const int t = localId();
  part[t] = in[t];
  __syncthreads();
  for (int step = 128; step > 0; step /= 2) {
    if (t < step) part[t] += part[t + step];  // RACE
    if (kFixed) __syncthreads();
  }
  if (t == 0) *total = part[0];
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(sum)<<<1, 256>>>(counting(256), out);
  return finishWith(element(out, 0), 255LL * 128);
}
