// Of a million keys only two share a bin, and their blocks lie far apart in a large grid.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

constexpr int kKeys = 1 << 20;

template <bool kFixed>
__global__ void count(const int* keys, int* bins) {
  int* bin = &bins[keys[globalId()]];
  kFixed ? atomicAdd(bin, 1) : ++*bin;  // RACE
}

int main() {
  int* bins = filled(kKeys, 0);
  VARIANT_OF(count)<<<kKeys / 256, 256>>>(deviceArray(kKeys, [](int i) { return i == 900001 ? 300007 : i; }), bins);
  return finishWith(element(bins, 300007), 2);
}
