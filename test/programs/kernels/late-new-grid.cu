// After 300 launches with one block, a kernel that is right only for one block is launched with two, far apart in time.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "sync.h"

__global__ void tally(int* total, int rest) {
  idle(rest * blockId());
  if (localId() == 0) ++*total;  // RACE
}

int main() {
  int* total = filled(1, 0);
  for (int launch = 0; launch < 300; ++launch) tally<<<1, 64>>>(total, 0);
  tally<<<fixed() ? 1 : 2, 64>>>(total, 3);
  return finishWith(element(total, 0), 301);
}
