// The smallest race: two blocks of one thread each update a total once.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void sum(const int* in, int* total) {
  if (kFixed)
    atomicAdd(total, in[blockIdx.x] + 1);
  else
    *total += in[blockIdx.x] + 1;  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(sum)<<<2, 1>>>(counting(2), out);
  return finishWith(element(out, 0), 3);
}
