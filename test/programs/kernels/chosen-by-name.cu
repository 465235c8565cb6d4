// Of three racy kernels, one is not included and one is excluded.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels
// LAUNCHER: env CUSAN_KERNELS_INCLUDE=step* CUSAN_KERNELS_EXCLUDE=other,stepBack
// ONLY: gpu
#include "data.h"

__global__ void notIncluded(int* cell) { *cell = globalId(); }

__global__ void stepBack(int* cell) { *cell = -globalId(); }

template <bool kFixed>
__global__ void stepOn(int* cell) {
  if (!kFixed || globalId() == 5) *cell = globalId();  // RACE
}

int main() {
  int* cell = filled(1, 0);
  notIncluded<<<1, 64>>>(cell);
  stepBack<<<1, 64>>>(cell);
  VARIANT_OF(stepOn)<<<1, 64>>>(cell);
  return finishWith(element(cell, 0), 5);
}
