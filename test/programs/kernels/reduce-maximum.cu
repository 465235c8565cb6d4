// A maximum is kept by a test and a store, unoptimized.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O0
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void largest(const int* in, int* best) {
  const int value = in[globalId()];
  if (kFixed)
    atomicMax(best, value);
  else if (value > *best)  // RACE
    *best = value;         // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(largest)<<<2, 64>>>(counting(128), out);
  return finishWith(element(out, 0), 127);
}
