// Blocks share a total through atomics whose scope is the block.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void sum(const int* in, int* total) {
  if (kFixed)
    atomicAdd(total, in[globalId()]);
  else
    atomicAdd_block(total, in[globalId()]);  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(sum)<<<4, 32>>>(counting(128), out);
  return finishWith(element(out, 0), 127LL * 64);
}
