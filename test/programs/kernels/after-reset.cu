// The race comes after the device has been reset.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// ONLY: gpu
#include "data.h"

template <bool kFixed>
__global__ void pick(int* cell) {
  if (!kFixed || globalId() == 5) *cell = globalId();  // RACE
}

int main() {
  pick<true><<<1, 64>>>(filled(1, 0));
  check(cudaDeviceReset());
  int* cell = filled(1, 0);
  VARIANT_OF(pick)<<<1, 64>>>(cell);
  const int status = finishWith(element(cell, 0), 5);
  check(cudaDeviceReset());
  return status;
}
