// A 1D stencil updates its grid in place.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void smooth(int* grid, int* next, int n) {
  const int i = globalId();
  if (i == 0 || i >= n - 1) return;
  (kFixed ? next : grid)[i] = (grid[i - 1] + grid[i + 1]) / 2;  // RACE
}

int main() {
  int* out = filled(256, 0);
  VARIANT_OF(smooth)<<<4, 64>>>(counting(256), out, 256);
  return finishWith(element(out, 100), 100);
}
