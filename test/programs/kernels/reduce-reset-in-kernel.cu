// One thread clears the total while other blocks add to it atomically.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void sum(const int* in, int* total) {
  if (!kFixed && globalId() == 0) *total = 0;  // RACE
  atomicAdd(total, in[globalId()]);            // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(sum)<<<4, 64>>>(counting(256), out);
  return finishWith(element(out, 0), 255LL * 128);
}
