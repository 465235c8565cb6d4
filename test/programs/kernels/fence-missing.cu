// The last block to finish sums the others' results and resets the counter, but nothing fences the results.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

__device__ unsigned finished;

template <bool kFixed>
__global__ void sum(int* total, int* partial) {
  partial[blockIdx.x] = globalId();  // RACE
  if (kFixed) __threadfence();
  if (atomicInc(&finished, gridDim.x) != gridDim.x - 1) return;
  if (kFixed) __threadfence();
  for (unsigned block = 0; block < gridDim.x; ++block) *total += partial[block];  // RACE
  finished = 0;
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(sum)<<<8, 1>>>(out, filled(8, 0));
  return finishWith(element(out, 0), 28);
}
