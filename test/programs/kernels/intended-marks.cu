// A line and a function are marked as intended races, and a third race is not.
// EXPECT: kernel-race intra-warp-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "data.h"

__device__ void remember(int* last) {  // cusan:intended-race
  *last = globalId();
}

template <bool kFixed>
__global__ void vote(int* cells) {
  cells[0] = globalId();  // cusan:intended-race
  remember(&cells[1]);
  if (!kFixed || globalId() == 3) cells[2] = globalId();  // RACE
}

int main() {
  int* cells = filled(3, 0);
  VARIANT_OF(vote)<<<2, 64>>>(cells);
  return finishWith(element(cells, 2), 3);
}
