// The program ends without ever waiting for its racy kernel.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void count(int* total) {
  if (kFixed)
    atomicAdd(total, 1);
  else
    ++*total;  // RACE
}

int main() { VARIANT_OF(count)<<<4, 64>>>(filled(1, 0)); }
