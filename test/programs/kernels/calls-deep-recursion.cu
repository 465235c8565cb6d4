// Between two launches, the program sets a stack just large enough for its recursion.
// EXPECT: none
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

__device__ __noinline__ int descend(const int* ones, int depth) {
  if (depth == 0) return 0;
  const int below = descend(ones, depth - 1);
  return below + ones[below % 8];
}

__global__ void walk(const int* ones, int* out, int depth) { out[localId()] = descend(ones, depth); }

int main() {
  const int* ones = filled(8, 1);
  int* out = filled(32, 0);
  walk<<<1, 32>>>(ones, out, 1);
  check(cudaDeviceSynchronize());
  check(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  walk<<<1, 32>>>(ones, out, 100);
  return finishWith(element(out, 0), 100);
}
