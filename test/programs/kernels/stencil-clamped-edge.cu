// Spare threads are clamped to the last cell, where a guard should stop them.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O0
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void scale(const int* in, int* out, int n) {
  if (kFixed && globalId() >= n) return;
  const int i = min(globalId(), n - 1);
  out[i] += 2 * in[i];  // RACE
}

int main() {
  int* out = filled(100, 0);
  VARIANT_OF(scale)<<<2, 64>>>(counting(100), out, 100);
  return finishWith(element(out, 99), 198);
}
