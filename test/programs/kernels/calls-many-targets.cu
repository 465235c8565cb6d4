// A call through a pointer has twenty possible targets, and one of them races.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

using Step = int (*)(int*);

template <int kAmount>
__device__ int add(int* cell) {
  if (kAmount != 19) return atomicAdd(cell, kAmount);
  return *cell += kAmount;  // RACE
}

template <int... kAmounts>
__global__ void step(int* cell, int which) {
  const Step steps[] = {add<kAmounts>...};
  steps[which](cell);
}

int main() {
  int* cell = filled(1, 0);
  step<0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19><<<4, 1>>>(cell, fixed() ? 7 : 19);
  return finishWith(element(cell, 0), 28);
}
