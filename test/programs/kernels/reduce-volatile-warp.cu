// The last warp of a reduction relies on volatile in place of __syncwarp.
// EXPECT: intra-warp-race
// SEVERITY: warning
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void sum(const int* in, int* total) {
  __shared__ volatile int part[32];
  const int t = localId();
  part[t] = in[t];
  __syncwarp();
  for (int step = 16; step > 0; step /= 2) {
    if (t < step) part[t] = part[t] + part[t + step];  // RACE
    if (kFixed) __syncwarp();
  }
  if (t == 0) *total = part[0];
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(sum)<<<1, 32>>>(counting(32), out);
  return finishWith(element(out, 0), 31LL * 16);
}
