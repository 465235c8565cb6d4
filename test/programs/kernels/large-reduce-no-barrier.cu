// In a large grid, each block sums its warps' results with no barrier.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

constexpr int kBlocks = 8192;

template <bool kFixed>
__global__ void sum(const int* in, int* totals) {
  __shared__ int parts[4];
  int value = in[globalId()];
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(kAllLanes, value, step);
  if (localId() % 32 == 0) parts[localId() / 32] = value;  // RACE
  if (kFixed) __syncthreads();
  if (localId() == 0) totals[blockIdx.x] = parts[0] + parts[1] + parts[2] + parts[3];  // RACE
}

int main() {
  int* totals = filled(kBlocks, 0);
  VARIANT_OF(sum)<<<kBlocks, 128>>>(filled(kBlocks * 128, 1), totals);
  return finishWith(element(totals, kBlocks / 2), 128);
}
