// Of three grid-wide barriers, the second is missing.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include <cooperative_groups.h>

#include "data.h"

template <bool kFixed>
__global__ void reverse(int* first, int* second, int* out) {
  const auto grid = cooperative_groups::this_grid();
  first[globalId()] = globalId();
  grid.sync();
  second[globalId()] = first[255 - globalId()];  // RACE
  if (kFixed) grid.sync();
  out[globalId()] = second[255 - globalId()];  // RACE
  grid.sync();
  first[globalId()] = 0;
}

int main() {
  int* arrays[] = {filled(256, 0), filled(256, 0), filled(256, 0)};
  void* arguments[] = {&arrays[0], &arrays[1], &arrays[2]};
  check(cudaLaunchCooperativeKernel(VARIANT_OF(reverse), 4, 64, arguments));
  return finishWith(element(arrays[2], 7), 7);
}
