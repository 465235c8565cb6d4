// A stencil scatters to its neighbours without atomics.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void spread(const int* in, int* out) {
  const int i = globalId();
  for (int offset = 0; offset < 3; ++offset) {
    if (kFixed)
      atomicAdd(&out[i + offset], in[i]);
    else
      out[i + offset] += in[i];  // RACE
  }
}

int main() {
  int* out = filled(130, 0);
  VARIANT_OF(spread)<<<2, 64>>>(counting(128), out);
  return finishWith(element(out, 10), 27);
}
