// A dot product of doubles, accumulated in a __device__ variable.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

__device__ double total;

template <bool kFixed>
__global__ void dot(const double* a, const double* b) {
  if (kFixed)
    atomicAdd(&total, a[globalId()] * b[globalId()]);
  else
    total += a[globalId()] * b[globalId()];  // RACE
}

int main() {
  VARIANT_OF(dot)<<<2, 32>>>(counting<double>(64), filled<double>(64, 2));
  double result = 0;
  check(cudaMemcpyFromSymbol(&result, total, sizeof result));
  return finishWith(static_cast<int>(result), 63LL * 64);
}
