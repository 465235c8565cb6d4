// Warps reduce by shuffles, and the first reads their partial sums with no barrier.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O3
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void sum(const int* in, int* total) {
  __shared__ int partial[4];
  int value = in[localId()];
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(kAllLanes, value, step);
  if (localId() % 32 == 0) partial[localId() / 32] = value;  // RACE
  if (kFixed) __syncthreads();
  if (localId() == 0) *total = partial[0] + partial[1] + partial[2] + partial[3];  // RACE
}

int main() {
  int* out = filled(1, 0);
  VARIANT_OF(sum)<<<1, 128>>>(counting(128), out);
  return finishWith(element(out, 0), 127LL * 64);
}
