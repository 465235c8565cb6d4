// A persistent kernel keeps its mbarrier, and so the parity of its phases, from one grid barrier to the next.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cooperative_groups.h>

#include "copies.h"

__global__ void sum(const int* in, int* out, int steps) {
  __shared__ __align__(16) int tile[64];
  __shared__ Barrier landed;
  if (localId() == 0) landed.init(1);
  __syncthreads();
  int total = 0;
  for (int step = 0; step < steps; ++step) {
    const int first = step * 64;
    if (localId() == 0) bulkLoad(tile, &in[first], sizeof(tile), landed);
    landed.wait(step % 2);
    total += tile[63 - localId()];
    cooperative_groups::this_grid().sync();
  }
  out[globalId()] = total;
}

int main() {
  int steps = 4;
  int* in = counting(steps * 64);
  int* out = filled(128, 0);
  void* arguments[] = {&in, &out, &steps};
  check(cudaLaunchCooperativeKernel(sum, 2, 64, arguments));
  return finishWith(element(out, 63), 6LL * 64);
}
