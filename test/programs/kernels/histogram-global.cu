// A histogram in global memory, without atomics.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void histogram(const int* in, int* bins) {
  int* bin = bins + in[globalId()] % 16;
  if (kFixed)
    atomicAdd(bin, 1);
  else
    ++*bin;  // RACE
}

int main() {
  int* out = filled(16, 0);
  VARIANT_OF(histogram)<<<4, 128>>>(counting(512), out);
  return finishWith(element(out, 3), 32);
}
