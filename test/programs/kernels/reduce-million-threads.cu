// A million threads race on one counter.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O3
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void count(int* total) {
  if (kFixed)
    atomicAdd(total, 1);
  else
    ++*total;  // RACE
}

int main() {
  int* total = filled(1, 0);
  VARIANT_OF(count)<<<4096, 256>>>(total);
  return finishWith(element(total, 0), 1 << 20);
}
