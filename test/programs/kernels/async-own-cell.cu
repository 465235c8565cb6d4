// A single thread reads the target of its own copy before it waits.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cuda_pipeline.h>

#include "sync.h"

template <bool kFixed>
__global__ void fetch(const int* in, int* out) {
  __shared__ int cell;
  __pipeline_memcpy_async(&cell, &in[5], sizeof(int));  // RACE
  __pipeline_commit();
  if (kFixed) __pipeline_wait_prior(0);
  *out = cell;  // RACE
  __pipeline_wait_prior(0);
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(fetch)<<<1, 1>>>(counting(8), out);
  return finishWith(element(out, 0), 5);
}
