// A block writes its next step while its partner may still read the last.
// EXPECT: kernel-race
// FLAGS: --cusan-kernels -O2
// ONLY: gpu
#include "cluster.h"

template <bool kFixed>
__global__ void swapRepeatedly(int* out) {
  __shared__ int cells[64];
  int value = globalId();
  for (int step = 0; step < 3; ++step) {
    cells[localId()] = value;  // RACE
    clusterSync();
    value = inBlock(cells, partner())[localId()] + 1;  // RACE
    if (kFixed) clusterSync();
  }
  clusterSync();
  out[globalId()] = value;
}

int main() {
  int* out = filled(128, 0);
  launchWith(clustersOf(2), VARIANT_OF(swapRepeatedly), 2, 64, out);
  return finishWith(element(out, 0), 67);
}
