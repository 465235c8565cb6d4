// Thread 0 sums a tile that other warps may not have loaded yet.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void sum(const int* in, int* total) {
  __shared__ int part[128];
  part[localId()] = in[localId()];  // RACE
  if (kFixed) __syncthreads();
  if (localId() != 0) return;
  int all = 0;
  for (int i = 127; i >= 0; --i) all += part[i];  // RACE
  *total = all;
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(sum)<<<1, 128>>>(counting(128), out);
  return finishWith(element(out, 0), 127LL * 64);
}
