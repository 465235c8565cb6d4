// Of 4,096 keys only two share a bin, and they are in different blocks.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void histogram(const int* in, int* bins) {
  int* bin = bins + in[globalId()];
  if (kFixed)
    atomicAdd(bin, 1);
  else
    ++*bin;  // RACE
}

int main() {
  int* out = filled(4096, 0);
  VARIANT_OF(histogram)<<<32, 128>>>(deviceArray(4096, [](int i) { return i == 3000 ? 77 : i; }), out);
  return finishWith(element(out, 77), 2);
}
